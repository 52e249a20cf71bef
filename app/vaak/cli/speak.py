"""Narrate a text or markdown script into one file, and check it by ear."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vaak.cli import shared
from vaak.errors import BadInput
from vaak.files import write_text

if TYPE_CHECKING:
    from vaak.tools.narration.narrator import PlacedPhrase


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help="a file, or - for standard input")
    shared.add_speaking(parser)
    parser.add_argument("--loudness", type=float, default=-23, metavar="LUFS", help="default: -23")
    parser.add_argument("--subtitles", type=Path, metavar="FILE", help="ending in .srt or .vtt")
    parser.add_argument("--verify", action="store_true", help="hear every phrase back")
    parser.add_argument("--retakes", type=int, default=2, metavar="N", help="a phrase; default: 2")
    parser.add_argument("--report", type=Path, metavar="FILE", help="every phrase, as JSON")
    shared.add_asr_model(parser)


def run(arguments: Namespace) -> int:
    import asyncio

    from vaak.audio.subtitles import SUBTITLE_FORMATS, subtitles
    from vaak.core import TimedText

    cue_format = arguments.subtitles and arguments.subtitles.suffix[1:].lower()
    if cue_format not in (None, *SUBTITLE_FORMATS):
        raise BadInput("--subtitles: the file's name must end in .srt or .vtt.")
    if not -40 <= arguments.loudness <= -10:
        raise BadInput("--loudness: give -40 to -10 LUFS.")
    if not 0 <= arguments.retakes <= 20:
        raise BadInput("--retakes: give 0 to 20.")
    outputs = arguments.output, arguments.subtitles, arguments.report
    shared.check_outputs(Path(arguments.script), *outputs)
    placed, spoken = asyncio.run(_narrate(arguments))
    if cue_format:
        cues = (TimedText(each.phrase.written, each.start, each.end) for each in placed)
        write_text(arguments.subtitles, subtitles(cues, cue_format))
    rows = [_row(each, arguments.verify) for each in placed]
    totals = {"duration": rows[-1]["end"], "phrase_count": len(rows), "takes_spoken": spoken}
    remaining = [row for row, each in zip(rows, placed, strict=True) if each.wrong]
    if arguments.report:
        report = {**totals, "remaining": remaining, "phrases": rows}
        write_text(arguments.report, json.dumps(report, ensure_ascii=False, indent=2) + "\n")
    _print(rows, remaining, arguments.verify)
    made = f"{rows[-1]['end']:.1f} seconds, {len(rows)} phrases, {spoken} takes spoken"
    print(f"Wrote {arguments.output}: {made}")
    return 1 if remaining else 0


async def _narrate(arguments: Namespace) -> tuple[list[PlacedPhrase], int]:
    from tqdm import tqdm

    from vaak.audio.encode import format_of, writing
    from vaak.synthesis.synthesizer import Synthesizer
    from vaak.tools.narration.narrator import Narrator
    from vaak.tools.narration.phrases import phrases_of

    script, options = shared.read_input(arguments.script), shared.options_from(arguments)
    format_of(arguments.output, arguments.format).rate(arguments.sample_rate)
    synthesizer = Synthesizer(shared.settings_from(arguments))
    if arguments.verify:
        synthesizer.transcriber.require()
    narrator = Narrator(synthesizer, options, check=arguments.verify, retakes=arguments.retakes)
    async with synthesizer:
        phrases = await phrases_of(script, synthesizer, options)
        with tqdm(total=len(phrases), desc="Speaking", unit="phrase") as bar:
            await narrator.record(phrases, bar.update)
    with writing(arguments.output, arguments.format, arguments.sample_rate) as encoder:
        joined = narrator.assemble(phrases, encoder, arguments.loudness)
        return list(tqdm(joined, "Joining", len(phrases), unit="phrase")), narrator.spoken


def _row(placed: PlacedPhrase, verified: bool) -> dict[str, Any]:
    verdict = placed.take.verdict if verified else None
    return {
        "start": round(placed.start, 3),
        "end": round(placed.end, 3),
        "voice": placed.phrase.delivery.voice.id,
        "text": placed.phrase.written,
        "expected": placed.phrase.spoken,
        **(vars(verdict) if verdict else {"status": "not verified"}),
        "takes": placed.take.takes,
        "warnings": placed.take.warnings,
    }


def _print(rows: list[dict[str, Any]], remaining: list[dict[str, Any]], verified: bool) -> None:
    from collections import Counter

    from vaak.audio.subtitles import clock

    for row in remaining:
        heard = row["status"] == "failed"
        cause = "does not match" if heard else "may be cut short"
        print(f"{clock(row['start'])} to {clock(row['end'])} {cause}")
        print(f"  expected: {row['expected']}")
        print(f"  heard:    {row['heard']}" if heard else f"  fault:    {row['warnings'][0]}")
    if verified:
        counts = Counter(": ".join(filter(None, (row["status"], row["reason"]))) for row in rows)
        print("; ".join(f"{count} {status}" for status, count in counts.items()))
