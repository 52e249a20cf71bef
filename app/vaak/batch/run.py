"""Speaks a sheet's rows, several at a time, and lists them in order."""

from __future__ import annotations

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from vaak.batch.folder import EarlierFiles
from vaak.batch.manifest import MANIFEST, Manifest, Outcome, Result, check_is_ours
from vaak.batch.messages import Job, Message, Messages, check_nothing_is_lost
from vaak.batch.sheet import Row
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable
from vaak.files import check_outputs, claimed, remove_abandoned_drafts, replacing
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tasks import in_thread, stop_and_wait

_MOST_AT_ONCE = 64
# For each lane. Rows may get this far ahead of a slow one, whose line in the manifest comes first.
_ROWS_AHEAD = 4
_PROBLEMS_TOLD = 10

ShowProgress = Callable[[str, int, int], None]


@dataclass
class Summary:
    """`made` counts this run's files. `problems` has only the first few."""

    results: Counter[Result] = field(default_factory=Counter)
    made: int = 0
    problems: list[str] = field(default_factory=list)


async def run_batch(
    synthesizer: Synthesizer,
    job: Job,
    inputs: Sequence[Path | int],
    show: ShowProgress,
    tell_removed: Callable[[int], None],
) -> Summary:
    """The synthesizer is entered here, once all that needs no model has been checked."""
    folder, manifest = job.folder.path, job.folder.path / MANIFEST
    messages = Messages(synthesizer, job)
    await synthesizer.check(job.options)
    await messages.check_template()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot make the folder {folder}: {error.strerror}.") from error
    with claimed(manifest):
        earlier = EarlierFiles(job.folder)
        check_outputs(inputs, manifest, *earlier.paths())
        check_is_ours(manifest)
        async with synthesizer:
            run = _Run(synthesizer, job, messages, show)
            is_sure = await run.claim(earlier) if earlier else True
            # If this run is killed, the last one's list must not pass for its own.
            manifest.unlink(missing_ok=True)
            remove_abandoned_drafts(folder)
            # Before any speech, so that no stale file lies among the new ones.
            earlier.rename_claimed()
            if not is_sure:
                earlier.hide()
            elif earlier:
                earlier.remove()
                tell_removed(earlier.stale_count)
            return await run.speak_all(manifest)


class _Run:
    def __init__(
        self, synthesizer: Synthesizer, job: Job, messages: Messages, show: ShowProgress
    ) -> None:
        self._synthesizer = synthesizer
        self._job = job
        self._messages = messages
        self._show = show
        self._summary = Summary()
        # One more than the engine carries, as each lane also spends time on the disk.
        capacity = max(model.capacity for model in synthesizer.registry)
        self._lane_count = min(_MOST_AT_ONCE, 1 + capacity)
        self._lanes = asyncio.Semaphore(self._lane_count)

    async def claim(self, earlier: EarlierFiles) -> bool:
        """Refuses another batch's folder. Gives whether every row could be checked."""
        outage = None
        for row in self._job.sheet.rows():
            try:
                earlier.claim(row.number, (await self._messages.plan(row)).digest)
            except BadInput:
                pass  # It gets no file, and the manifest will say why.
            except ModelUnavailable as error:
                outage = error
            self._show("checking", row.number, self._job.sheet.row_count)
            await asyncio.sleep(0)  # Ctrl-C arrives only where the loop has a turn.
        if self._job.replaces or earlier.are_of_this_batch:
            return outage is None
        raise outage or BadInput(
            f"{self._job.folder.path} seems to hold another batch: this run would delete "
            f"{earlier.stale_count:,} of its files. Name another folder, or add --replace."
        )

    async def speak_all(self, path: Path) -> Summary:
        """If it is stopped, it still writes the manifest, with the other rows as pending."""
        with ExitStack() as draft:
            manifest = Manifest(draft.enter_context(replacing(path)), self._job.copied)
            try:
                await self._speak_rows(manifest)
            finally:
                for row in islice(self._job.sheet.rows(), manifest.results.total(), None):
                    manifest.add(row, Outcome("pending"))
                draft.close()
        self._summary.results = manifest.results
        return self._summary

    async def _speak_rows(self, manifest: Manifest) -> None:
        under_way: deque[tuple[Row, asyncio.Task[Outcome]]] = deque()

        async def list_first() -> None:
            row, task = under_way[0]
            self._list(manifest, row, await asyncio.shield(task))
            under_way.popleft()

        self._show("speaking", 0, self._job.sheet.row_count)
        try:
            for row in self._job.sheet.rows():
                under_way.append((row, asyncio.create_task(self._outcome(row))))
                if len(under_way) >= _ROWS_AHEAD * self._lane_count:
                    await list_first()
            while under_way:
                await list_first()
        finally:
            await stop_and_wait(*(task for _, task in under_way))

    def _list(self, manifest: Manifest, row: Row, outcome: Outcome) -> None:
        manifest.add(row, outcome)
        if outcome.result != "done" and len(self._summary.problems) < _PROBLEMS_TOLD:
            self._summary.problems.append(f"Row {row.number} {outcome.result}: {outcome.note}")
        self._show("speaking", row.number, self._job.sheet.row_count)

    async def _outcome(self, row: Row) -> Outcome:
        async with self._lanes:
            try:
                message = await self._messages.plan(row)
            except BadInput as error:
                return Outcome("skipped", note=str(error))
            except ModelUnavailable as error:
                return Outcome("failed", note=str(error))
            # Only the plan's warnings, so that a resumed run writes the same line.
            note = " ".join(each.message for each in message.request.report.warnings)
            path = self._job.folder.file_for(row.number, message.digest)
            failure = None if path.is_file() else await self._make(message, path)
            if failure:
                return Outcome("failed", "", message.voices, message.spoken_text, failure)
            return Outcome("done", path.name, message.voices, message.spoken_text, note)

    async def _make(self, message: Message, path: Path) -> str | None:
        """Gives the cause, if the row could not be spoken."""
        try:
            speech = await self._synthesizer.render(message.request, message.segments)
            check_nothing_is_lost(message.request)
        except (BadInput, GenerationFailed, ModelUnavailable) as error:
            if any(model.failure() for model in self._synthesizer.registry):
                raise  # No later row would fare better.
            return str(error)
        await in_thread(partial(self._job.folder.write, path, speech.samples))
        self._summary.made += 1
        return None
