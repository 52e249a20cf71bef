"""A dictionary's file, in whichever form its first characters show."""

from __future__ import annotations

import json
import re

from vaak.decoding import decode_text
from vaak.dictionaries.entries import Entry, distinct, merged
from vaak.dictionaries.json_forms import from_json
from vaak.dictionaries.pls import read_pls
from vaak.errors import BadInput
from vaak.text.lexicon import dictionary_lines

MOST_BYTES = 8 << 20
# Parsing costs by the item, not by the byte. This leaves each entry room for all of its fields.
_MOST_JSON_ITEMS = 400_000

# A line may begin with a sign too, as `<3 = love` and `[sic] = sick` do.
_XML = re.compile(rb"\W*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?lexicon\b)")
# JSON after a comment or a code fence is wrong, and its error should speak of JSON.
_JSON = re.compile(r"""\s*+(?:(?://|```).*+\s*+)*+(?:\{\s*(?:["'“}/]|\Z)|\[\s*(?:[{\]]|\Z))""")


def read_entries(data: bytes, name: str) -> list[Entry]:
    """Lines of `written = spoken`, PLS or JSON."""
    check_size(data, name)
    # XML says its own encoding. Without its NULs, the start of UTF-16 reads as ASCII.
    if _XML.match(data[:1000].replace(b"\0", b"")):
        return read_pls(data, name)
    text = decode_text(data, name)
    if _JSON.match(text):
        return from_json(read_json_file(data, name))
    lines = (
        Entry.at(f"{name}, line {number}", written=written, spoken=spoken)
        for number, written, spoken in dictionary_lines(text, name)
    )
    return distinct(merged([], lines))


def read_json_file(data: bytes, name: str) -> object:
    check_size(data, name)
    text = decode_text(data, name)
    if sum(map(text.count, ",[{")) > _MOST_JSON_ITEMS:
        message = f"{name} has over {_MOST_JSON_ITEMS:,} commas and opening brackets."
        raise BadInput(message, code="dictionary_too_large")
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not valid JSON: {error}.", code="invalid_json") from None


def check_size(data: bytes, name: str) -> None:
    if len(data) > MOST_BYTES:
        message = f"{name} is over {MOST_BYTES >> 20} MiB, which is the limit for a dictionary."
        raise BadInput(message, code="dictionary_too_large")
