"""What a narration tells its user: every phrase as JSON, and what still needs their ear."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from vaak.audio.subtitles import clock
from vaak.core import SAMPLE_RATE
from vaak.narration.layout import FASTEST_DUB, Place
from vaak.narration.narrator import Narrator

Row = dict[str, Any]


def make_report(narrator: Narrator, places: list[Place], verified: bool) -> dict[str, Any]:
    rows, remaining = [], []
    for place in places:
        phrase, take = narrator.phrases[place.index], narrator.take_info(place.index)
        verdict = take.verdict if verified else None
        row = {
            "number": place.index + 1,
            "start": round(place.start / SAMPLE_RATE, 3),
            "end": round(place.end / SAMPLE_RATE, 3),
            "voice": phrase.delivery.voice.id,
            "text": phrase.written,
            "expected": phrase.spoken,
            **(vars(verdict) if verdict else {"status": "not verified"}),
            "takes": take.takes,
            "redone": take.redone,
            "warnings": take.warnings,
        }
        if phrase.cue:
            row |= {"speed": round(place.speed, 2), "overrun": round(place.overrun, 2)}
        rows.append(row)
        if narrator.is_wrong(take) or place.overrun:
            remaining.append(row)
    totals = {
        "duration": rows[-1]["end"],
        "phrase_count": len(rows),
        "takes_spoken": narrator.spoken,
    }
    return {**totals, "remaining": remaining, "phrases": rows}


def summary_lines(report: dict[str, Any], verified: bool) -> Iterator[str]:
    for row in report["remaining"]:
        yield from _problem(row)
    if verified:
        counts = Counter(
            ": ".join(filter(None, (row["status"], row["reason"]))) for row in report["phrases"]
        )
        yield "; ".join(f"{count} {status}" for status, count in counts.items())


def _problem(row: Row) -> Iterator[str]:
    if row["status"] == "failed":
        cause, detail = "does not match", f"heard:    {row['heard']}"
    elif row.get("overrun"):
        cause = "does not fit its cue"
        detail = f"overrun:  {row['overrun']:g} s, at {FASTEST_DUB:g} times its speed"
    else:
        cause, detail = "may be cut short", f"fault:    {row['warnings'][0]}"
    yield f"{clock(row['start'])} to {clock(row['end'])} {cause} (phrase {row['number']})"
    yield f"  expected: {row['expected']}"
    yield f"  {detail}"
