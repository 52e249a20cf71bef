"""Reads a script by its file's extension. Any that is not known is taken for text."""

from __future__ import annotations

import mimetypes
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import regex

from vaak.books import boilerplate, legacy_fonts, verse
from vaak.books.book import Book, Reading, Unreadable
from vaak.books.chapters import find_chapters
from vaak.books.draft import VERSE_BREAK
from vaak.books.script.reading import front_matter_of, read_script
from vaak.decoding import read_user_text
from vaak.errors import BadInput, ModelUnavailable
from vaak.options import Options
from vaak.text.languages import find_language, language_of_script
from vaak.text.markup.escapes import unescaped
from vaak.text.markup.front_matter import fields_of

FORMATS = "text, markdown, EPUB, DOCX, ODT, HTML, PDF, SRT or VTT"
# Imported only when they are needed, as most need the extra.
_READERS = {
    ".epub": "epub.document",
    ".docx": "docx",
    ".odt": "odt",
    ".pdf": "pdf.document",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html.page"),
    **dict.fromkeys((".srt", ".vtt"), "subtitles.cues"),
}
_REFUSED = {
    "an old Word": ".doc .dot .wps",
    "a Rich Text": ".rtf",
    "a Kindle": ".mobi .azw .azw3 .kfx .prc",
    "a FictionBook": ".fb2",
    "a DjVu": ".djvu .djv",
    "a Pages": ".pages",
    "a flat OpenDocument": ".fodt",
    "a LaTeX": ".tex",
    "a PostScript": ".ps .eps",
    "a presentation": ".ppt .pptx .odp .key",
    "a spreadsheet": ".xls .xlsx .ods .numbers",
    "a web archive": ".mht .mhtml .webarchive",
    "an archive": ".zip .rar .7z .gz .tar .cbz .cbr",
    "another kind of subtitle": ".ass .ssa .sub .sbv .ttml .dfxp",
}
_MEDIA = {"image": "an image", "audio": "an audio", "video": "a video"}
_FRONT_MATTER = regex.compile(r"\A---[ \t]*\r?\n(.{0,5000}?)\n---", regex.DOTALL)


def open_book(path: Path, reading: Reading) -> Book:
    suffix = path.suffix.lower()
    if kind := _refused_kind(suffix):
        raise BadInput(f"{path} is {kind} file ({suffix}). Convert it to {FORMATS}.")
    if suffix != ".pdf":
        reading.refuse_pdf_options(path)
    if suffix not in _READERS:
        return from_markdown(read_user_text(path), reading, path)
    try:
        path.open("rb").close()
        book: Book = import_module(f"{__package__}.{_READERS[suffix]}").read(path, reading)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except ModuleNotFoundError as error:
        message = f"{suffix} files need the extra books. In Vaak's folder: pip install '.[books]'"
        raise ModelUnavailable(message, code="extra_missing") from error
    except Unreadable as cause:
        raise BadInput(f"{path} {cause}.") from cause
    book = replace(book, is_converted=True)
    if not book.cues:
        book = boilerplate.without_gutenbergs(book, reading)
        book = boilerplate.without_rights_notices(book, reading)
        book = boilerplate.without_insertions(book, reading)
    if not any(map(str.isalnum, book.text)):
        raise BadInput(f"{path} has no text to read.")
    return _finished(book, reading, path)


def _refused_kind(suffix: str) -> str | None:
    media = mimetypes.types_map.get(suffix, "").partition("/")[0]
    kinds = (kind for kind, suffixes in _REFUSED.items() if suffix in suffixes.split())
    return next(kinds, _MEDIA.get(media))


def from_markdown(text: str, reading: Reading, name: object) -> Book:
    """Its front matter may give a title, an author and a language."""
    text = regex.sub(r"\r(?!\n)", "\n", text)
    if fields := front_matter_of(text):
        try:  # All that a book loses was taken out before its script was written.
            return _with_facts(read_script(text), fields)
        except Unreadable as cause:
            raise BadInput(f"{name} {cause}.") from cause
    book = boilerplate.without_gutenbergs(Book(text, *boilerplate.facts_in(text)), reading)
    if matter := _FRONT_MATTER.match(text):
        book = _with_facts(book, matter[1])
    # A script has markup to say what it means, and plain text has only its shape.
    is_text_file = str(name).lower().endswith(".txt")
    is_plain = not matter and (is_text_file or boilerplate.is_gutenbergs(text))
    if is_plain:
        book = boilerplate.without_plain_furniture(book, reading)
    book = _finished(book, reading, name)
    with_lines = verse.with_verses if is_plain else verse.with_hard_breaks
    return replace(book, text=with_lines(book.text))


def _with_facts(book: Book, fields: str) -> Book:
    facts = {key.lower(): _as_text(value) for key, value in fields_of(fields).items()}
    language = facts.get("language") or facts.get("lang")
    return replace(book, title=facts.get("title"), author=facts.get("author"), language=language)


def _as_text(value: object) -> str | None:
    """A book may have a list of authors."""
    values = value if isinstance(value, list) else [value]
    return ", ".join(each.strip() for each in values if isinstance(each, str)) or None


def _finished(book: Book, reading: Reading, name: object) -> Book:
    words = unescaped(book.text.replace(VERSE_BREAK, ""))
    if not reading.keep_all and legacy_fonts.looks_legacy(words.lstrip()):
        raise BadInput(f"{name} seems to be typed in a legacy font. {legacy_fonts.REMEDY}.")
    left_out = tuple(sorted(book.left_out, key=lambda omission: omission.span))
    return replace(book, chapters=() if book.cues else find_chapters(book), left_out=left_out)


def options_for(book: Book, options: Options) -> Options:
    """The voice follows the book's language, unless a voice or a language was named."""
    if options.voice or options.language or not book.language:
        return options
    try:
        language = find_language(book.language)
    except BadInput:
        return options
    written = language_of_script(book.text.lstrip())
    # Editors mark any new file as English, so a mark that the text's script belies is ignored.
    if language.script != (written.script if written else "Latin"):
        return options
    return options.model_copy(update={"language": language.code})
