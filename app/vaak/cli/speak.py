"""Narrate a book or a script, or dub subtitles, and check the result by ear."""

from __future__ import annotations

import json
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli import shared
from vaak.errors import BadInput
from vaak.files import write_text

if TYPE_CHECKING:
    from vaak.books.book import Book
    from vaak.narration.assembly import Output
    from vaak.narration.layout import Place
    from vaak.narration.narrator import Narrator


def _bit_rate(text: str) -> int:
    """64, 64k and 64000 are the same."""
    if (number := re.fullmatch(r"(?i)(\d{1,9}) ?(k|kbps)?", text.strip())) is None:
        raise ArgumentTypeError("write it as 64k")
    return int(number[1]) * (1000 if number[2] or int(number[1]) < 1000 else 1)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help=shared.SCRIPT_HELP)
    shared.add_speaking(parser)
    parser.add_argument("--bit-rate", type=_bit_rate, metavar="RATE", help="such as 96k")
    parser.add_argument("--split", action="store_true", help="a file for each chapter")
    parser.add_argument("--loudness", type=float, default=-23, metavar="LUFS", help="default: -23")
    parser.add_argument("--subtitles", type=Path, metavar="FILE", help="ending in .srt or .vtt")
    parser.add_argument("--verify", action="store_true", help="hear every phrase back")
    parser.add_argument("--retakes", type=int, default=2, metavar="N", help="a phrase; default: 2")
    parser.add_argument(
        "--redo",
        action="append",
        default=[],
        metavar="LIST",
        help="phrases to take again: 12,40 or 1:02:15",
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="every phrase, as JSON")
    shared.add_asr_model(parser)


def run(arguments: Namespace) -> int:
    import asyncio

    from tqdm import tqdm

    from vaak.narration.assembly import assemble
    from vaak.narration.report import make_report, summary_lines

    output, book = _checked_output(arguments), shared.read_book(arguments.script)
    narrator, places = asyncio.run(_record(book, arguments))
    with tqdm(total=len(places), desc="Joining", unit="phrase") as bar:
        paths = assemble(narrator, places, book, output, bar.update)
    report = make_report(narrator, places, arguments.verify)
    narrator.forget_old_takes()
    if arguments.report:
        write_text(arguments.report, json.dumps(report, ensure_ascii=False, indent=2) + "\n")
    for line in summary_lines(report, arguments.verify):
        print(line)
    files = paths[0] if len(paths) == 1 else f"{paths[0]} to {paths[-1]}"
    made = (
        f"{report['duration']:.1f} seconds, {len(places)} phrases, {narrator.spoken} takes spoken"
    )
    print(f"Wrote {files}: {made}")
    return 1 if report["remaining"] else 0


def _checked_output(arguments: Namespace) -> Output:
    from vaak.audio.encode import format_of
    from vaak.audio.subtitles import SUBTITLE_FORMATS
    from vaak.narration.assembly import Output

    if arguments.subtitles and arguments.subtitles.suffix[1:].lower() not in SUBTITLE_FORMATS:
        raise BadInput("--subtitles: the file's name must end in .srt or .vtt.")
    if not -40 <= arguments.loudness <= -10:
        raise BadInput("--loudness: give -40 to -10 LUFS.")
    if not 0 <= arguments.retakes <= 20:
        raise BadInput("--retakes: give 0 to 20.")
    shared.check_outputs(
        Path(arguments.script), arguments.output, arguments.subtitles, arguments.report
    )
    audio_format = format_of(arguments.output, arguments.format)
    audio_format.at_bit_rate(arguments.bit_rate, arguments.sample_rate).rate(arguments.sample_rate)
    return Output(
        arguments.output,
        arguments.format,
        arguments.sample_rate,
        arguments.bit_rate,
        arguments.loudness,
        arguments.subtitles,
        arguments.split,
    )


async def _record(book: Book, arguments: Namespace) -> tuple[Narrator, list[Place]]:
    from tqdm import tqdm

    from vaak.books.opening import options_for
    from vaak.narration.assembly import check_split
    from vaak.narration.layout import lay_out
    from vaak.narration.narrator import Narrator
    from vaak.narration.phrases import phrases_of
    from vaak.narration.redo import parse_redo, phrase_at
    from vaak.narration.takes import ChosenTakes
    from vaak.synthesis.synthesizer import Synthesizer

    # Each take is levelled whole as it is joined, and not as it is spoken.
    options = options_for(book, shared.options_from(arguments, loudness=None))
    synthesizer = Synthesizer(shared.settings_from(arguments))
    if arguments.verify:
        synthesizer.transcriber.require()
    async with synthesizer:
        phrases = await phrases_of(book, synthesizer, options)
        if arguments.split:
            check_split(phrases)
        numbered, times = parse_redo(arguments.redo, len(phrases))
        narrator = Narrator(
            synthesizer,
            options,
            phrases,
            ChosenTakes(arguments.output),
            check=arguments.verify,
            retakes=arguments.retakes,
        )
        with tqdm(total=len(phrases), desc="Speaking", unit="phrase") as bar:
            await narrator.record(bar.update)

        def places() -> list[Place]:
            return lay_out(phrases, [narrator.take_info(i).length for i in range(len(phrases))])

        as_heard = places() if times else []
        await narrator.redo(numbered | {phrase_at(seconds, as_heard) for seconds in times})
    return narrator, places()
