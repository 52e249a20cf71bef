"""The numbered files of `--split`, and what becomes of an earlier run's.

A hidden list beside them says which files Vaak wrote. Only a file that is on it, and has not been
changed since, is ever removed.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from pydantic import BaseModel, TypeAdapter

from vaak.books.book import Book, Chapter
from vaak.books.chapters import texts_of
from vaak.errors import BadInput
from vaak.files import write_text
from vaak.narration.output import Output
from vaak.synthesis.sound import name_of


class _Written(BaseModel):
    """Hashes of the file's `content` and of its chapter's `text`. `timing` is that of its cues."""

    chapter: int
    title: str
    content: str
    text: str
    timing: str


_LIST = TypeAdapter(dict[str, _Written])


class Split:
    def __init__(self, output: Output, book: Book, chapters: Sequence[Chapter]) -> None:
        """`chapters` are those that this run makes."""
        self._output = output
        self._title = book.title or output.path.stem
        self._numbers = {chapter.number for chapter in chapters}
        self._titles = {chapter.number: chapter.title for chapter in book.chapters}
        self._texts = {
            chapter.number: name_of({"text": text.strip()})
            for chapter, text in zip(book.chapters, texts_of(book), strict=True)
        }
        self._width = max(2, len(str(len(book.chapters))))
        self._folder = output.path.parent
        self._list = self._folder / f".{output.path.name}.json"

    def numbered(self, path: Path, number: int) -> Path:
        return path.with_stem(f"{path.stem}-{number:0{self._width}}")

    @property
    def paths(self) -> list[Path]:
        """All that the run writes."""
        names = self._names()
        return [self.numbered(name, number) for name in names for number in sorted(self._numbers)]

    @property
    def earlier_paths(self) -> list[Path]:
        """The others that it may remove."""
        paths = {path.resolve() for path in self.paths}
        return [path for path in self._earlier() if path.resolve() not in paths]

    def check(self) -> None:
        """Refuses to write among older chapters that are not Vaak's to remove."""
        listed = {(self._folder / name).resolve() for name in self._read_list()}
        older = [p for p in self._strangers() if p.resolve() in listed or self._is_tagged(p)]
        if older:
            raise BadInput(
                f"split: {', '.join(map(str, older))} would be left among the new chapters. Vaak "
                "removes only files that it has a record of writing, so move or delete these.",
                param="split",
            )

    @contextmanager
    def drafts(self) -> Iterator[Path]:
        """A folder in which the chapters wait until all are whole."""
        folder = self._folder / f".{self._output.path.name}.drafts"
        shutil.rmtree(folder, ignore_errors=True)  # That of a run which was killed.
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, drafts: Path, timings: Mapping[int, str]) -> list[str]:
        """Puts the chapters in place, and gives what the user must be told of the others."""
        earlier, written = self._earlier(), {}
        for number, timing in timings.items():
            for name in self._names():
                path = self.numbered(name, number)
                shutil.move(drafts / path.name, path.resolve())
                earlier = {p: each for p, each in earlier.items() if p.resolve() != path.resolve()}
                written[path] = _Written(
                    chapter=number,
                    title=self._titles[number],
                    content=_content(path),
                    text=self._texts[number],
                    timing=timing,
                )
        removed: list[Path] = []
        kept: list[Path] = []
        outdated: list[Path] = []
        for path, each in earlier.items():
            proper = path.with_stem(f"{path.stem.rpartition('-')[0]}-{each.chapter:0{self._width}}")
            if self._still_fits(each, timings) and (proper == path or not proper.exists()):
                written[path.rename(proper)] = each
                (kept if each.text == self._texts[each.chapter] else outdated).append(proper)
            else:
                path.unlink()
                removed.append(path)
        listed = {self._listed_name(path): each for path, each in written.items()}
        write_text(self._list, _LIST.dump_json(listed, indent=1).decode() + "\n")
        told = {
            "Removed, as an earlier run wrote them and they no longer fit": removed,
            "Kept from an earlier run": kept,
            "Kept, though their chapters have been edited since": outdated,
            "Left alone, as Vaak has no record of writing them": self._strangers(),
        }
        return [f"{what}: {', '.join(map(str, paths))}." for what, paths in told.items() if paths]

    def _still_fits(self, file: _Written, timings: Mapping[int, str]) -> bool:
        """It is a chapter that was not asked for, or subtitles that suit the new audio too."""
        if file.title != self._titles.get(file.chapter):
            return False
        if file.chapter not in self._numbers:
            return True
        return (file.text, file.timing) == (self._texts[file.chapter], timings.get(file.chapter))

    def _names(self) -> list[Path]:
        return [*filter(None, (self._output.path, self._output.subtitles))]

    def _listed_name(self, path: Path) -> str:
        """Relative, so that the list still holds when the folder is moved or copied."""
        return os.path.relpath(path.parent.resolve() / path.name, self._folder.resolve())

    def _read_list(self) -> dict[str, _Written]:
        with suppress(FileNotFoundError, ValueError):
            return _LIST.validate_json(self._list.read_bytes())
        return {}

    def _earlier(self) -> dict[Path, _Written]:
        """The files of earlier runs that lie among this one's, and are as Vaak left them."""
        folders = {name.parent.resolve() for name in self._names()}
        listed = {self._folder / name: each for name, each in self._read_list().items()}
        return {
            path: each
            for path, each in listed.items()
            if path.parent.resolve() in folders and path.is_file()
            if _content(path) == each.content
        }

    def _strangers(self) -> list[Path]:
        """Files that have a chapter's kind of name, but no chapter of this book."""
        known = {path.resolve() for path in self._earlier()}
        found = []
        for name in self._names():
            pattern = re.compile(rf"{re.escape(name.stem)}-\d{{2,}}{re.escape(name.suffix)}")
            proper = {self.numbered(name, number) for number in self._texts}
            alike = (path for path in name.parent.iterdir() if pattern.fullmatch(path.name))
            found += [path for path in alike if path not in proper and path.resolve() not in known]
        return sorted(found)

    def _is_tagged(self, path: Path) -> bool:
        """As a chapter of this book, which a release that kept no list may have written."""
        if path.suffix != self._output.path.suffix or not path.is_file():
            return False
        with suppress(av.FFmpegError, IndexError), av.open(str(path)) as file:
            tags = {**file.metadata, **file.streams.audio[0].metadata}
            return any(k.lower() == "album" and text == self._title for k, text in tags.items())
        return False


def _content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
