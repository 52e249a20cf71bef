"""The segments that the real planner makes, with no model loaded."""

import asyncio
from contextlib import aclosing
from functools import cache

from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.front_end import FrontEnd
from vaak.synthesis.planner import Planner
from vaak.synthesis.request import Request
from vaak.synthesis.source import LiveText, WholeText
from vaak.text.lexicon import Lexicon


@cache
def router(model):
    return FrontEnd(Settings.load(vaak_model=model)).router


async def _arriving(pieces):
    for piece in pieces:
        yield piece


def planned(text, language="en", model="svara", dictionary=None, is_asked=False, **options):
    """The segments and the report. `text` is a string, or the pieces in which it is written."""
    source = WholeText(text) if isinstance(text, str) else LiveText(_arriving(text))
    usual = {"voice": f"{language}_female", "language": language if is_asked else None}
    request = Request(
        source=source,
        options=Options(**usual | options),
        router=router(model),
        dictionary=dictionary or Lexicon(),
    )

    async def plan():
        async with aclosing(source):
            return await Planner(request).all_segments()

    return asyncio.run(plan()), request.report


async def segments_by(front_end, text, options, downloads=False):
    request = front_end.request(WholeText(text), options)
    return await Planner(request, downloads=downloads).all_segments()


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
