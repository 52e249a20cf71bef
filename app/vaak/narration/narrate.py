"""A book from start to finish: plan its phrases, record them, take some again, and join them."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaak.books.book import OnProgress
from vaak.books.opening import options_for
from vaak.files import claimed, write_text
from vaak.narration.assembly import assemble
from vaak.narration.choices import Choices, edition_of
from vaak.narration.job import Job
from vaak.narration.mastering import after_opening_quiet
from vaak.narration.migration import Migration
from vaak.narration.narrator import Narrator
from vaak.narration.phrases import in_chapters, plan_script
from vaak.narration.placement import Place
from vaak.narration.redo import parse_redo, parse_uses, phrase_at
from vaak.narration.report import file_rows, make_report
from vaak.narration.takes import TakeCache
from vaak.options import Options
from vaak.synthesis.synthesizer import Synthesizer


@dataclass(frozen=True)
class Narration:
    """The audio `files` that were written, and a `report` on every phrase.

    The report is what `vaak speak --report` writes. Its "remaining" phrases need a person's ear.
    With a preset, so do those of its "files" that have "faults".
    """

    files: list[Path]
    report: dict[str, Any]


async def narrate(
    synthesizer: Synthesizer, job: Job, options: Options, on_progress: OnProgress
) -> Narration:
    """For a job that has been checked."""
    book, output, registry = job.book, job.output, synthesizer.registry
    # Each take is levelled as it is joined, so that another loudness needs no new takes.
    options = options_for(book, options.model_copy(update={"loudness": None}))
    script = await plan_script(book, synthesizer, options)
    in_chapters(script.phrases, job.chapters)
    store = job.chosen_takes(edition_of(script))
    job.check_spares(store)
    if job.redo or job.use_take:
        store.require_writable()
    choices = Choices(store, script, registry, options)
    cache_folder = synthesizer.settings.vaak_cache_dir
    cache = TakeCache(cache_folder / "takes")
    migration = Migration(script.phrases, registry, options)

    def counter(stage: str) -> Callable[[], object]:
        on_progress(stage, 0, len(phrases))
        done = iter(range(1, len(phrases) + 1))
        return lambda: on_progress(stage, next(done), len(phrases))

    with claimed(output.path):
        notes = await asyncio.to_thread(migration.open_chosen, choices, output.path, job.script)
        await asyncio.to_thread(migration.open_cache, cache_folder, cache)
        phrases = in_chapters(await asyncio.to_thread(choices.load), job.chapters)
        narrator = Narrator(
            synthesizer, options, phrases, choices, cache, check=job.verify, retakes=job.retakes
        )
        changed = await _direct(narrator, job, counter)
        places = await asyncio.to_thread(_places, narrator, job)
        assembly = await assemble(narrator, places, job, counter("joining"))
        report = await asyncio.to_thread(
            make_report, narrator, places, script, job, changed, notes + assembly.notes
        )
        if preset := output.limits:
            report["files"] = file_rows(assembly.files, assembly.figures, preset)
            report["duration"] = round(sum(each.duration for each in assembly.figures), 2)
        if output.report:
            write_text(output.report, json.dumps(report, ensure_ascii=False, indent=2) + "\n")
    await asyncio.to_thread(cache.forget_old)
    return Narration(assembly.files, report)


def _places(narrator: Narrator, job: Job) -> list[Place]:
    places = narrator.places(job.output.chapter_gap)
    return after_opening_quiet(places) if job.output.preset else places


async def _direct(
    narrator: Narrator, job: Job, counter: Callable[[str], Callable[[], object]]
) -> set[int]:
    """Gives every phrase its take, and returns those whose take the editor has just changed."""
    phrases, choices = narrator.phrases, narrator.choices
    redone, times = parse_redo(job.redo, len(phrases))
    uses = parse_uses(job.use_take, len(phrases))
    narrator.check_redo(redone)
    for index, number in uses.items():
        choices.check_use(phrases[index], number)

    # A time is one in the audio that the editor heard, before any of these changes.
    await narrator.record(counter("speaking"))
    if times:
        narrator.require_all()
        as_heard = await asyncio.to_thread(_places, narrator, job)
        redone |= {phrase_at(seconds, as_heard) for seconds in times}
    await narrator.redo(redone - uses.keys())
    for index, number in uses.items():
        await asyncio.to_thread(choices.use, phrases[index], number)
        await narrator.play_chosen(index)
    narrator.require_all()
    return redone | uses.keys()
