"""The segments that the real planner makes, with no model loaded."""

import asyncio
from contextlib import aclosing
from functools import cache

from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.planner import Planner
from vaak.synthesis.planning import Planning
from vaak.synthesis.report import SpeechReport
from vaak.synthesis.source import LiveText, WholeText
from vaak.text.lexicon import Lexicon
from vaak.text.splitting.packing import SPEECH


@cache
def router(model):
    return Planning(Settings.load(vaak_model=model)).router


async def _arriving(pieces):
    for piece in pieces:
        yield piece


def planned(text, language="en", model="svara", dictionary=None, is_asked=False, **options):
    """The segments and the report. `text` is a string, or the pieces in which it is written."""
    report = SpeechReport()

    async def plan():
        source = WholeText(text) if isinstance(text, str) else LiveText(_arriving(text))
        usual = {"voice": f"{language}_female", "language": language if is_asked else None}
        asked = Options(**usual | options)
        planner = Planner(source, asked, SPEECH, router(model), dictionary or Lexicon(), report)
        async with aclosing(source):
            await planner.start()
            return [segment async for segment in planner.segments()]

    return asyncio.run(plan()), report


def segments(text, language="en", **options):
    return planned(text, language, **options)[0]


def left_out(text, language="en", **options):
    whole = "".join(piece for piece in text if isinstance(piece, str))
    entries = planned(text, language, **options)[1].left_out
    return [(whole[slice(*entry.span)], entry.reason) for entry in entries]


def texts(text, language="en", **options):
    return [segment.text for segment in segments(text, language, **options)]


def sentences(text, language="en", **options):
    return [each for segment in segments(text, language, **options) for each in segment.sentences]


def said(text, language="en", **options):
    return " ".join(sentences(text, language, **options))
