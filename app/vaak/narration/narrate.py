"""A book from start to finish: plan its phrases, record them, take some again, and join them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaak.books.book import Book, OnProgress
from vaak.books.opening import options_for
from vaak.errors import BadInput
from vaak.files import claimed
from vaak.narration.assembly import assemble
from vaak.narration.narrator import Narrator
from vaak.narration.output import Output
from vaak.narration.phrases import phrases_of
from vaak.narration.redo import parse_redo, phrase_at
from vaak.narration.report import make_report
from vaak.narration.takes import ChosenTakes
from vaak.options import Options
from vaak.synthesis.synthesizer import Synthesizer

MOST_RETAKES = 20


@dataclass(frozen=True)
class Narration:
    """The audio `files` that were written, and a `report` on every phrase.

    The report is what `vaak speak --report` writes. Its "remaining" phrases need a person's ear.
    """

    files: list[Path]
    report: dict[str, Any]


async def narrate(
    synthesizer: Synthesizer,
    book: Book,
    options: Options,
    output: Output,
    *,
    verify: bool,
    retakes: int,
    redo: Sequence[str],
    on_progress: OnProgress,
) -> Narration:
    if not 0 <= retakes <= MOST_RETAKES:
        raise BadInput(f"retakes: give 0 to {MOST_RETAKES}.", param="retakes")
    if verify:
        synthesizer.transcriber.require()
    # Each take is levelled as it is joined, so that another loudness needs no new takes.
    options = options_for(book, options.model_copy(update={"loudness": None}))
    phrases = await phrases_of(book, synthesizer, options)
    if output.split and not book.chapters:
        raise BadInput("split: the script has no contents or headings to split at.", param="split")
    numbered, times = parse_redo(redo, len(phrases))

    def counter(stage: str) -> Callable[[], object]:
        on_progress(stage, 0, len(phrases))
        done = iter(range(1, len(phrases) + 1))
        return lambda: on_progress(stage, next(done), len(phrases))

    chosen = ChosenTakes(output.path)
    narrator = Narrator(synthesizer, options, phrases, chosen, check=verify, retakes=retakes)
    with claimed(output.path):
        await narrator.record(counter("speaking"))
        as_heard = await asyncio.to_thread(narrator.places, output.chapter_gap) if times else []
        await narrator.redo(numbered | {phrase_at(seconds, as_heard) for seconds in times})
        places = await asyncio.to_thread(narrator.places, output.chapter_gap)
        files = await assemble(narrator, places, book, output, counter("joining"))
    report = await asyncio.to_thread(make_report, narrator, places, verify)
    await asyncio.to_thread(narrator.forget_old_takes)
    return Narration(files, report | {"notes": list(book.notes)})
