"""Reads a script by its file's extension. Any that is not known is taken for text."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import regex

from vaak.books.book import Book, Unreadable
from vaak.errors import BadInput, ModelUnavailable
from vaak.files import decode_text, read_bytes
from vaak.options import Options
from vaak.text.languages import find_language, language_of_script

# Imported only when they are needed, as they need the extra.
_READERS = {
    ".epub": "epub",
    ".docx": "docx",
    ".pdf": "pdf",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
}
_FRONT_MATTER = regex.compile(r"\A---\r?\n(.{0,5000}?)\n---", regex.DOTALL)


def open_book(path: Path) -> Book:
    data, suffix = read_bytes(path), path.suffix.lower()
    try:
        if suffix in (".srt", ".vtt"):
            from vaak.books.cues import read_cues

            return read_cues(decode_text(data, path), suffix[1:])
        if suffix not in _READERS:
            return from_markdown(decode_text(data, path))
        book: Book = import_module(f"{__package__}.{_READERS[suffix]}").read(data)
    except ModuleNotFoundError as error:
        message = f"{suffix} files need the extra books. In Vaak's folder: pip install '.[books]'"
        raise ModelUnavailable(message, code="extra_missing") from error
    except Unreadable as cause:
        raise BadInput(f"{path} {cause}.") from cause
    return book


def from_markdown(text: str) -> Book:
    """Its front matter may give a title, an author and a language."""
    matter = _FRONT_MATTER.match(text)
    pairs = regex.findall(r"(?m)^(\w+): *(.*\S)", matter[1] if matter else "")
    facts = {key.lower(): value.strip("\"'") for key, value in pairs}
    language = facts.get("language") or facts.get("lang")
    return replace(
        Book(text), title=facts.get("title"), author=facts.get("author"), language=language
    )


def options_for(book: Book, options: Options) -> Options:
    """The voice follows the book's language, unless a voice or a language was named."""
    if options.voice or options.language or not book.language:
        return options
    try:
        language = find_language(book.language)
    except BadInput:
        return options
    written = language_of_script(book.text)
    # Editors mark any new file as English, so a mark that the text's script belies is ignored.
    if language.script != (written.script if written else "Latin"):
        return options
    return options.model_copy(update={"language": language.code})
