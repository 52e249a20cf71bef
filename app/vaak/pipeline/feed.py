"""Feeds text, whole or still being written, through the front end."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterator

import regex

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.pipeline.speech import Stats
from vaak.text.script import Script
from vaak.text.segments import Segment

# A writer who stops this long after punctuation has ended the clause, though no space says so.
SETTLE_SECONDS = 0.2
_SETTLED = regex.compile(r"""(?:[।॥!?]|\D[.,])["'”’)*]{0,3}\Z""")
_ENOUGH_TO_TELL = regex.compile(r"[\u0900-\u0d7f]|[.,!?]|.{40}", regex.DOTALL)


def check_text(text: object) -> None:
    if not isinstance(text, str) or not text.strip():
        raise BadInput("input: it is blank. Give some text to speak.", param="input")
    if len(text) > MAX_INPUT_CHARACTERS:
        raise BadInput(
            f"input: it has {len(text):,} characters, and the limit is {MAX_INPUT_CHARACTERS:,}.",
            param="input",
            code="input_too_long",
        )


async def peek(pieces: AsyncIterator[str]) -> str:
    """The opening of live text: enough to tell its script, and never more than a first clause."""
    opening = ""
    async for piece in pieces:
        opening += piece
        if _ENOUGH_TO_TELL.search(opening):
            break
    return opening


async def whole_segments(script: Script, text: str, stats: Stats) -> AsyncGenerator[Segment, None]:
    for segment in _timed(script.whole(text), stats):
        yield segment


async def live_segments(
    script: Script, opening: str, pieces: AsyncIterable[str], stats: Stats
) -> AsyncGenerator[Segment, None]:
    source = aiter(pieces)
    piece: str | None = opening
    tail = ""
    coming: asyncio.Future[str | None] | None = None
    try:
        while piece is not None:
            for segment in _timed(script.push(piece), stats):
                yield segment
            tail = (tail + piece)[-8:]
            coming = coming or asyncio.ensure_future(anext(source, None))
            await asyncio.wait([coming], timeout=SETTLE_SECONDS if _SETTLED.search(tail) else None)
            piece, coming = (coming.result(), None) if coming.done() else (" ", coming)
    finally:
        if coming:
            coming.cancel()
            await asyncio.gather(coming, return_exceptions=True)
    for segment in _timed(script.flush(), stats):
        yield segment


def _timed(segments: Iterator[Segment], stats: Stats) -> Iterator[Segment]:
    while True:
        started = time.perf_counter()
        segment = next(segments, None)
        stats.stages["text"] += time.perf_counter() - started
        if segment is None:
            return
        yield segment
