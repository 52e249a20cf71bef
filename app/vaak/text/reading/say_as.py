"""SSML's <say-as>: the caller says what a token is, and no rule has to guess."""

from __future__ import annotations

import regex

from vaak.text.mapped import MappedText
from vaak.text.reading import dates, money
from vaak.text.reading.context import Context
from vaak.text.reading.memory import Memory
from vaak.text.reading.reader import read
from vaak.text.reading.rule import Rules
from vaak.text.reading.typing_slips import plain_forms
from vaak.text.reading.wording import Wording

_SPELT = ("characters", "spell-out", "verbatim", "letters", "digits", "telephone")


def say_as(kind: str, order: str, written: str, wording: Wording) -> str:
    """`order` is a date's format, such as mdy. What is not of its kind is read as usual."""
    text = plain_forms(MappedText.as_written(written.strip())).text
    said = None
    if kind in _SPELT:
        said = _spelt(text, wording, with_signs=kind not in ("digits", "telephone"))
    elif kind in ("cardinal", "number") and (
        found := regex.fullmatch(r"(-?)0*(\d[\d,]*(?:\.\d+)?)", text)
    ):
        said = (f"{wording.patterns.minus} " if found[1] else "") + wording.number(found[2])
    elif kind == "ordinal" and (
        found := wording.pattern(r"(\d[\d,]{0,11})(?:«english_ordinals»|\.)?").fullmatch(text)
    ):
        said = wording.ordinal(int(found[1].replace(",", "")))
    elif kind == "date":
        said = _date(text, order, wording)
    elif kind == "time":
        text = regex.sub(r"^(\d\d?)\.?(\d\d)\b", r"\1:\2", text)
    elif kind == "currency" and regex.match(r"\.?\d", text):
        has_sign = any(Rules(money.amount_then_sign).proposals(Context(text, wording, Memory()), 0))
        text = text if has_sign else f"₹{text}"
    return said or read(MappedText.as_written(text), wording, Memory()).text


def _spelt(text: str, wording: Wording, with_signs: bool) -> str:
    def say(part: str) -> str:
        if part == "+":
            return wording.patterns.plus
        is_named = part in wording.english.symbols and not part.isalnum()
        return (
            wording.symbol(part)
            if is_named and (with_signs or part in "*#")
            else wording.spell(part)
        )

    return ", ".join(filter(None, map(say, regex.findall(r"[\p{L}\p{M}\d]+|\S", text))))


def _date(text: str, order: str, wording: Wording) -> str | None:
    fields = "".join(dict.fromkeys(regex.findall("[dmy]", order.lower())))
    written = regex.findall(r"\d{1,8}", text)
    if len(written) == 1 and len(written[0]) == 8:
        fields = fields or "ymd"
        packed = regex.fullmatch(
            "".join(r"(\d{4})" if f == "y" else r"(\d\d)" for f in fields), text
        )
        written = list(packed.groups()) if packed else []
    fields = fields or {1: "y", 2: "dm"}.get(len(written), "")
    if not fields or len(fields) != len(written) or regex.search(r"\p{L}", text):
        return None
    parts = dict(zip(fields, written, strict=True))
    if "d" in parts and "m" in parts:
        return dates.say_date(int(parts["d"]), int(parts["m"]), parts.get("y"), wording)
    if "d" in parts or not 1 <= int(parts.get("m", 1)) <= 12:
        return None
    month = wording.month(int(parts["m"])) if "m" in parts else ""
    return f"{month} {wording.year(int(parts['y'])) if 'y' in parts else ''}".strip()
