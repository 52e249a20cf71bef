"""The attributes of SSML's <prosody>, in the forms that the large vendors take."""

from __future__ import annotations

import math

import regex

from vaak.text.markup.events import ProsodyChange

_RATES = {"x-slow": 0.5, "slow": 0.75, "medium": 1.0, "fast": 1.25, "x-fast": 1.75}
_PITCHES = {"x-low": -5.0, "low": -2.5, "medium": 0.0, "high": 2.5, "x-high": 5.0}
_VOLUMES = {
    "silent": -100.0,
    "x-soft": -12.0,
    "soft": -6.0,
    "medium": 0.0,
    "loud": 4.0,
    "x-loud": 8.0,
}
_AMOUNT = regex.compile(r"(?P<sign>[+-])?(?P<number>\d{1,4}(?:\.\d*)?|\.\d+) ?(?P<unit>%|st|db|)")


def prosody_of(attributes: dict[str, str]) -> ProsodyChange:
    rate, pitch, volume = (
        attributes.get(name, "medium").lower().replace("default", "medium")
        for name in ("rate", "pitch", "volume")
    )
    read = {
        "rate": _RATES.get(rate, _ratio(rate, "%", "")),
        "pitch": _PITCHES.get(pitch, _on_scale(pitch, "st", 12 / math.log(2))),
        "volume": _VOLUMES.get(volume, _on_scale(volume, "db", 20 / math.log(10))),
    }
    ignored = [name for name, value in read.items() if value is None]
    ignored += [name for name in ("contour", "range", "duration") if name in attributes]
    return ProsodyChange(read["rate"] or 1, read["pitch"] or 0, read["volume"] or 0, tuple(ignored))


def _ratio(written: str, *units: str) -> float | None:
    """120% and +20% are the same."""
    amount = _AMOUNT.fullmatch(written)
    if amount is None or amount["unit"] not in units:
        return None
    size = float(amount["number"]) / (100 if amount["unit"] else 1)
    ratio = {"+": 1 + size, "-": 1 - size}.get(amount["sign"], size)
    return ratio if ratio > 0 else None


def _on_scale(written: str, unit: str, steps_an_e_fold: float) -> float | None:
    if (amount := _AMOUNT.fullmatch(written)) and amount["unit"] == unit:
        return float((amount["sign"] or "") + amount["number"])
    ratio = 1.0 if written == "0%" else _ratio(written, "%")
    return None if ratio is None else steps_an_e_fold * math.log(ratio)
