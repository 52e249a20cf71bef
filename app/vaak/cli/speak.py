"""Narrate a book or a script, or dub subtitles, and check the result by ear."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli import shared
from vaak.cli.bit_rate import add_bit_rate
from vaak.errors import BadInput
from vaak.files import check_outputs

if TYPE_CHECKING:
    from vaak.narration.narrate import Narration


_SHEETS = (".csv", ".tsv")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help=shared.SCRIPT_HELP)
    shared.add_speaking(parser, needs_output=False)
    shared.add_book(parser)
    parser.add_argument(
        "--chapter-gap", type=float, default=2.5, metavar="SECONDS", help="default: 2.5"
    )
    add_bit_rate(parser)
    parser.add_argument("--split", action="store_true", help="a file for each chapter")
    parser.add_argument("--loudness", type=float, metavar="LUFS", help="default: -23")
    parser.add_argument("--preset", metavar="NAME", help="acx: chapters within that shop's limits")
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
    parser.add_argument(
        "--use-take",
        action="append",
        default=[],
        metavar="LIST",
        help="earlier takes to play: 12=7 gives phrase 12 take 7",
    )
    parser.add_argument(
        "--takes", type=Path, metavar="FOLDER", help="the chosen takes; default: SCRIPT.takes"
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="every phrase, as JSON")
    shared.add_asr_model(parser)


def run(arguments: Namespace) -> int:
    import asyncio

    from vaak.narration.report import fault_lines, summary_lines

    if Path(arguments.script).suffix.lower() in _SHEETS:
        raise BadInput(
            f"{arguments.script} is a sheet. To make a file for each row, use `vaak batch`. "
            "To narrate it as it is, pipe it into `vaak speak -`."
        )
    if arguments.list_chapters:
        book = shared.read_book(arguments.script, arguments, shared.settings_from(arguments))
        shared.print_chapters(book, arguments.chapters)
        return 0
    if arguments.output is None:
        raise BadInput("Name the file to write with -o/--output.")
    narration = asyncio.run(_narrate(arguments))
    report, (first, *others) = narration.report, narration.files
    for line in summary_lines(report, arguments.verify):
        print(line)
    made = "{duration:.1f} seconds, {phrase_count} phrases, {takes_spoken} takes spoken"
    print(f"Wrote {f'{first} to {others[-1]}' if others else first}: {made.format_map(report)}")
    return 1 if report["remaining"] or report["unread"] or fault_lines(report) else 0


async def _narrate(arguments: Namespace) -> Narration:
    from vaak.books.chapters import choose_chapters
    from vaak.narration.job import Job
    from vaak.narration.narrate import narrate
    from vaak.narration.output import Output
    from vaak.synthesis.synthesizer import Synthesizer

    settings = shared.settings_from(arguments)
    inputs = shared.files_read(settings, arguments.script)
    # Before the book is read, as a scan takes long.
    check_outputs(inputs, arguments.output, arguments.subtitles, arguments.report)
    _, *details = fields(Output)
    output = Output(arguments.output, *(getattr(arguments, each.name) for each in details))
    book = shared.read_book(arguments.script, arguments, settings)
    options = shared.options_from(arguments)
    job = Job(
        book,
        shared.script_file(arguments.script),
        output,
        choose_chapters(book, arguments.chapters),
        verify=arguments.verify,
        retakes=arguments.retakes,
        redo=arguments.redo,
        use_take=arguments.use_take,
        takes=arguments.takes,
    )
    job.check(inputs)
    synthesizer = Synthesizer(settings)
    if arguments.verify:
        synthesizer.transcriber.require()  # Before a model is loaded for nothing.
    await synthesizer.check(options)
    async with synthesizer:
        with shared.progress_bars() as show:
            return await narrate(synthesizer, job, options, show)
