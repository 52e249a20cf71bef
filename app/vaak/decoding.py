"""Turns the bytes of a user's file into text. Every reader of such a file comes here."""

import codecs
import re
from pathlib import Path

from vaak.errors import BadInput
from vaak.files import read_bytes

_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Browsers too read a page that claims the first two as Windows-1252, and never trust the third.
_FALSE_CLAIMS = ["iso-8859-1", "latin1", "utf-16"]
# Nearly any bytes are valid Windows-1252, but no text in it has control codes, or UTF-8's
# accents, punctuation, Indian letters or Urdu ones.
_NOT_WINDOWS_TEXT = re.compile(
    rb"[\x00-\x08\x0e-\x19]|[\xc2\xc3][\x80-\xbf]|(?:\xe0[\xa4-\xb7]|\xe2[\x80-\x84])[\x80-\xbf]"
    rb"|(?:[\xc4-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){2}"
)


def decode_text(data: bytes, name: object, declared: str | None = None) -> str:
    """UTF-8, UTF-16 with its byte order mark, Windows-1252, or what a page has `declared`."""
    from bs4.dammit import UnicodeDammit  # Slow to import.

    if data in _EMPTY:
        return ""
    known = [*filter(None, ("utf-8", declared, "windows-1252"))]
    decoded = UnicodeDammit(data, user_encodings=known, exclude_encodings=_FALSE_CLAIMS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    marked = decoded.detector.sniffed_encoding
    is_a_guess = encoding not in ([marked] if marked else map(decoded.find_codec, known))
    is_garbled = encoding == "windows-1252" and _NOT_WINDOWS_TEXT.search(data)
    if is_a_guess or is_garbled or decoded.contains_replacement_characters or "\0" in text:
        raise BadInput(f"{name} {_fault_of(data)}. Save it as UTF-8.")
    return text


def read_user_text(path: Path) -> str:
    return decode_text(read_bytes(path), path)


def _fault_of(data: bytes) -> str:
    if b"\0" in data:
        return "is not text, or is UTF-16 that is damaged or has no byte order mark"
    line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return f"is damaged at line {line}, or is not text in UTF-8, UTF-16 or Windows-1252"
