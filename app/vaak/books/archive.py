"""The zip archives that EPUB, DOCX and ODT files are."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ExpatError

from vaak.books.book import Unreadable

MOST_UNPACKED = 1 << 30
# Pictures are never unpacked, but markup takes many times its size to parse.
MOST_MARKUP = 64 << 20
_MEDIA = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|tiff?|emf|mp[34]|m4a|[ot]tf|woff2?)$")
LOCKED = "is locked with a password or DRM. Use a copy that is not"


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """zipfile never unpacks more than an entry's stated size, so these limits hold."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            markup = sum(each.file_size for each in entries if not _MEDIA.search(each.filename))
            if markup > MOST_MARKUP or sum(each.file_size for each in entries) > MOST_UNPACKED:
                raise Unreadable(
                    "unpacks to more than the limit of 64 MiB of text, or 1 GiB in all"
                )
            if any(each.flag_bits & 1 for each in entries):
                raise Unreadable(LOCKED)
            yield archive
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ParseError,
        ExpatError,
        OSError,
        EOFError,
        ValueError,
        NotImplementedError,
    ) as error:
        raise Unreadable(f"is damaged, or is not what its extension says ({error})") from error


def optional_xml(files: zipfile.ZipFile, name: str) -> Element:
    return fromstring(files.read(name)) if name in files.NameToInfo else Element("none")


def dublin_core(metadata: Element) -> tuple[str | None, str | None, str | None]:
    """The title, the authors and the language, which these formats keep in the same elements."""

    def values(name: str) -> list[str]:
        found = metadata.iterfind(f".//{{http://purl.org/dc/elements/1.1/}}{name}")
        return [each.text.strip() for each in found if each.text and each.text.strip()]

    title, language = (next(iter(values(name)), None) for name in ("title", "language"))
    return title, ", ".join(values("creator")) or None, language
