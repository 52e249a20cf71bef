"""Speak a template once for each row of a CSV file, into a folder."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli import shared
from vaak.cli.bit_rate import add_bit_rate
from vaak.files import read_bytes

if TYPE_CHECKING:
    from vaak.batch.messages import Job
    from vaak.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sheet", metavar="CSV", help="with a header; or - for standard input")
    parser.add_argument(
        "--template", required=True, metavar="TEXT", help="such as 'Hello {name}. Pay ₹{amount}.'"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--replace", action="store_true", help="delete another batch in FOLDER")
    parser.add_argument("--voice-column", metavar="NAME", help="it has each row's voice")
    parser.add_argument("--language-column", metavar="NAME", help="it has each row's language")
    parser.add_argument(
        "--copy-column",
        action="append",
        default=[],
        metavar="NAME",
        help="put it in the manifest too; repeatable",
    )
    parser.add_argument("--format", default="wav", help="default: wav")
    parser.add_argument("--sample-rate", type=int, metavar="HZ")
    add_bit_rate(parser)
    parser.add_argument("--frame-ms", type=int, metavar="MS", help="whole frames of bare samples")
    parser.add_argument("--loudness", type=float, metavar="LUFS", help="default: the voice's own")
    parser.add_argument(
        "--no-cache",
        dest="cache",
        action="store_false",
        default=None,
        help="make a sentence anew for each row that has it",
    )
    shared.add_sound(parser)


def run(arguments: Namespace) -> int:
    import asyncio

    from vaak.batch.manifest import MANIFEST
    from vaak.batch.run import run_batch
    from vaak.synthesis.synthesizer import Synthesizer

    settings = shared.settings_from(arguments)
    job, inputs = _job(arguments, settings), shared.files_read(settings, arguments.sheet)
    try:
        with shared.progress_bars() as show:
            summary = asyncio.run(
                run_batch(Synthesizer(settings), job, inputs, show, _tell_removed)
            )
    except KeyboardInterrupt:
        print("Run the same command again to go on from here.", file=sys.stderr)
        raise
    for problem in summary.problems:
        print(problem, file=sys.stderr)
    results, total = summary.results, job.sheet.row_count
    counts = {
        "made": summary.made,
        "already there": results["done"] - summary.made,
        "skipped": results["skipped"],
        "failed": results["failed"],
    }
    told = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    print(f"Wrote {arguments.output / MANIFEST}: {told}")
    return 0 if results["done"] == total else 1


def _tell_removed(count: int) -> None:
    """At once, so that a run which is stopped has said it too."""
    files = "file" if count == 1 else "files"
    print(f"Removed {count:,} {files} that no row uses any more.", file=sys.stderr)


def _job(arguments: Namespace, settings: Settings) -> Job:
    from vaak.audio.encode import FILE_FORMATS, find_format
    from vaak.batch.folder import Folder
    from vaak.batch.messages import Job
    from vaak.batch.sheet import Sheet
    from vaak.batch.template import Template

    template = Template(arguments.template)
    loudness = settings.vaak_loudness if arguments.loudness is None else arguments.loudness
    options = shared.options_from(arguments, loudness=loudness)
    audio_format = find_format(arguments.format, "format", FILE_FORMATS)
    audio_format = audio_format.at_bit_rate(arguments.bit_rate, arguments.sample_rate)
    audio_format = audio_format.in_frames(arguments.frame_ms, arguments.sample_rate)
    folder = Folder(arguments.output, audio_format, audio_format.rate(arguments.sample_rate))

    named = {"voice": arguments.voice_column, "language": arguments.language_column}
    option_columns = {option: column for option, column in named.items() if column}
    columns = [*template.columns, *option_columns.values(), *arguments.copy_column]
    if arguments.sheet == "-":
        sheet = Sheet(sys.stdin.buffer.read(), "Standard input", columns)
    else:
        sheet = Sheet(read_bytes(Path(arguments.sheet)), arguments.sheet, columns)
    return Job(
        sheet, template, options, option_columns, arguments.copy_column, folder, arguments.replace
    )
