"""What a narration tells its user: every phrase as JSON, and what still needs their ear."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vaak.audio.presets import Figures, Preset
from vaak.audio.subtitles import clock
from vaak.books.losses import loss_lines, losses_of
from vaak.core import SAMPLE_RATE
from vaak.narration.choices import Choices
from vaak.narration.job import Job
from vaak.narration.narrator import Narrator
from vaak.narration.phrases import Phrase, Script
from vaak.narration.placement import FASTEST_DUB, Place

Row = dict[str, Any]

_FIGURES = (
    "{file}: {duration:.1f} s, RMS {rms_db:.1f} dB, peak {peak_db:.1f} dB, "
    "quiet for {quiet_before:.2f} s before and {quiet_after:.2f} s after"
)
_WHY_UNUSED = {
    "sentence_gone": "its sentence is no longer in the script",
    "another_voice": "it is in another voice, style or pitch",
    "broken": "the model broke it off",
    "unmatched": "an earlier Vaak made it, and its sentence was not found",
}


def make_report(
    narrator: Narrator,
    places: list[Place],
    script: Script,
    job: Job,
    changed: Collection[int],
    file_notes: Sequence[str],
) -> dict[str, Any]:
    choices = narrator.choices
    rows, remaining = [], []
    for place in places:
        phrase, take = narrator.phrases[place.index], narrator.take_info(place.index)
        verdict = take.verdict if job.verify else None
        number = choices.playing(phrase)
        row = {
            "number": place.index + 1,
            "start": round(place.start / SAMPLE_RATE, 3),
            "end": round(place.end / SAMPLE_RATE, 3),
            "voice": phrase.delivery.voice.id,
            "text": phrase.written,
            "expected": phrase.spoken,
            **(vars(verdict) if verdict else {"status": "not verified"}),
            "takes": take.takes,
            "redone": choices.takes[number].redone if number else 0,
            "chosen": number and _chosen(choices, phrase, number, place.index in changed),
            "warnings": take.warnings,
        }
        if phrase.cue:
            row |= {"speed": round(place.speed, 2), "overrun": round(place.overrun, 2)}
        rows.append(row)
        if narrator.is_wrong(take) or place.overrun:
            remaining.append(row)
    warnings = {each.message: each for each in script.warnings}.values()
    return {
        "duration": max(rows[-1]["end"], job.book.duration),
        "phrase_count": len(rows),
        "takes_spoken": narrator.spoken,
        "remaining": remaining,
        **losses_of(job.book, script.left_out, job.chapters),
        "warnings": [{"code": w.code, "action": w.action, "message": w.message} for w in warnings],
        "takes_folder": str(choices.store.folder),
        "unused_takes": list(map(asdict, choices.unused(narrator.phrases))),
        "notes": list(job.book.notes),
        "file_notes": list(file_notes),
        "phrases": rows,
    }


def file_rows(files: Sequence[Path], figures: Sequence[Figures], preset: Preset) -> list[Row]:
    return [
        {"file": str(path), **asdict(own), "faults": preset.faults_of(own)}
        for path, own in zip(files, figures, strict=True)
    ]


def fault_lines(report: dict[str, Any]) -> list[str]:
    """One for each file that is outside its preset's limits."""
    return [
        f"{row['file']} is outside the preset's limits: {'; '.join(row['faults'])}."
        for row in report.get("files", ())
        if row["faults"]
    ]


def _chosen(choices: Choices, phrase: Phrase, number: int, is_new: bool) -> Row:
    take = choices.takes[number]
    return {
        "take": number,
        "is_new": is_new,
        "earlier_takes": choices.history(phrase)[:-1],
        "says": take.wording and take.wording.spoken,
        "read_differently": choices.is_read_differently(phrase, take),
    }


def summary_lines(report: dict[str, Any], verified: bool) -> Iterator[str]:
    for row in report["remaining"]:
        yield from _problem(row)
    yield from loss_lines(report)
    yield from _choices(report)
    yield from report["file_notes"]
    yield from map(_FIGURES.format_map, report.get("files", ()))
    yield from fault_lines(report)
    if verified:
        counts = Counter(
            ": ".join(filter(None, (row["status"], row["reason"]))) for row in report["phrases"]
        )
        yield "; ".join(f"{count} {status}" for status, count in counts.items())


def _problem(row: Row) -> Iterator[str]:
    if row["status"] == "failed":
        cause, detail = "does not match", f"heard:    {row['heard']}"
    else:
        cause = "does not fit its cue"
        detail = f"overrun:  {row['overrun']:g} s, at {FASTEST_DUB:g} times its speed"
    yield f"{_times(row)} {cause} (phrase {row['number']})"
    yield f"  expected: {row['expected']}"
    yield f"  {detail}"


def _choices(report: dict[str, Any]) -> Iterator[str]:
    rows = [row for row in report["phrases"] if row["chosen"]]
    for row in rows:
        number, chosen = row["number"], row["chosen"]
        if chosen["is_new"] and chosen["earlier_takes"]:
            back = f"To go back, give --use-take {number}={chosen['earlier_takes'][-1]}."
            yield f"Phrase {number} now plays take {chosen['take']}. {back}"
        if chosen["read_differently"]:
            yield f"{_times(row)} is now read differently than in its chosen take (phrase {number})"
            yield f"  the take: {chosen['says']}"
            sounds = " (with other phonemes)" if chosen["says"] == row["expected"] else ""
            yield f"  now:      {row['expected']}{sounds}"
            yield f"  The take is still played. Give --redo {number} for the new reading."
    for each in report["unused_takes"]:
        text = f": {each['text']}" if each["text"] else ". Hear it, and place it with --use-take."
        yield f"Take {each['take']} is kept but not played, as {_WHY_UNUSED[each['reason']]}{text}"
    if rows or report["unused_takes"]:
        yield f"Chosen takes played: {len(rows)}. They are kept in {report['takes_folder']}."


def _times(row: Row) -> str:
    return f"{clock(row['start'])} to {clock(row['end'])}"
