"""What one run is asked to narrate, and all that can be refused before it starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vaak.books.book import Book, Chapter
from vaak.errors import BadInput
from vaak.files import check_outputs
from vaak.narration.chosen import ChosenTakes, takes_of_file, takes_of_nameless
from vaak.narration.editions import Edition
from vaak.narration.output import Output
from vaak.narration.split import Split

MOST_RETAKES = 20


@dataclass(frozen=True)
class Job:
    """`script` is the file that the book was read from, unless it came through a pipe.

    `chapters` is None for the whole book. `takes` is the folder of chosen takes, if one was named.
    """

    book: Book
    script: Path | None
    output: Output
    chapters: Sequence[Chapter] | None = None
    verify: bool = False
    retakes: int = 2
    redo: Sequence[str] = ()
    use_take: Sequence[str] = ()
    takes: Path | None = None

    @property
    def split(self) -> Split | None:
        if not (self.output.split or (self.output.preset and self.book.chapters)):
            return None
        return Split(self.output, self.book, self.chapters or self.book.chapters)

    def chosen_takes(self, edition: Edition) -> ChosenTakes:
        return self._named_takes() or takes_of_nameless(edition)

    def check(self, inputs: Sequence[Path | int]) -> None:
        """`inputs` are the files that the run reads."""
        if not 0 <= self.retakes <= MOST_RETAKES:
            raise BadInput(f"retakes: give 0 to {MOST_RETAKES}.", param="retakes")
        if self.output.split and not self.book.chapters:
            message = "split: the script has no contents or headings to split at."
            raise BadInput(message, param="split")
        if self.output.preset and self.book.cues:
            raise BadInput("preset: it is for books, and would move a dub's cues.", param="preset")
        if self.takes and self.takes.exists() and not self.takes.is_dir():
            raise BadInput(f"takes: {self.takes} is not a folder.", param="takes")
        check_outputs(inputs, *self._changed_files())
        if takes := self._named_takes():
            self.check_spares(takes)
        if split := self.split:
            split.check()

    def check_spares(self, takes: ChosenTakes) -> None:
        """Refuses an output that is, or would pass for, a chosen take of either format."""
        outputs = self._changed_files()
        for path in outputs:
            if path.resolve().is_relative_to(takes.folder.resolve()):
                raise BadInput(f"Cannot write {path}: {takes.folder} is for chosen takes.")
        earlier = self.output.path.with_suffix(".takes")
        check_outputs([*takes.folder.rglob("*"), *earlier.glob("*")], *outputs)

    def _named_takes(self) -> ChosenTakes | None:
        if self.takes:
            return ChosenTakes(self.takes.absolute())
        return takes_of_file(self.script) if self.script else None

    def _changed_files(self) -> list[Path]:
        if split := self.split:
            return [*split.paths, *split.earlier_paths, *filter(None, [self.output.report])]
        return self.output.named
