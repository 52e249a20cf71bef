"""Show a text as it will be spoken, with no model loaded."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vaak.cli.shared import (
    SCRIPT_HELP,
    add_book,
    add_model,
    add_reading,
    files_read,
    options_from,
    print_chapters,
    read_book,
    settings_from,
)
from vaak.errors import BadInput
from vaak.files import check_outputs, write_text

if TYPE_CHECKING:
    from vaak.books.book import Book


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help=SCRIPT_HELP)
    parser.add_argument("--voice", help="see `vaak voices`")
    parser.add_argument("--phonemes", action="store_true", help="show each segment's too")
    parser.add_argument("--why", action="store_true", help="show why each reading was chosen")
    parser.add_argument("--script", action="store_true", help="print it as markdown, to mend")
    add_book(parser)
    add_reading(parser)
    add_model(parser)
    parser.add_argument("--chunk-size", type=int, metavar="N", help="characters a segment")
    parser.add_argument("--report", type=Path, metavar="FILE", help="what was left out, as JSON")


def run(arguments: Namespace) -> int:
    import asyncio

    from vaak.books.chapters import chapter_at, choose_chapters
    from vaak.books.losses import losses_of
    from vaak.books.opening import options_for
    from vaak.synthesis.front_end import FrontEnd, phonemes_of
    from vaak.synthesis.planner import Planner
    from vaak.synthesis.source import WholeText
    from vaak.text.reading.choice import explanation
    from vaak.text.splitting.packing import NARRATION, SPEECH

    if arguments.script:
        _refuse_other_views(arguments)
    settings = settings_from(arguments)
    front_end = FrontEnd(settings)
    check_outputs(files_read(settings, arguments.file), arguments.report)
    book = read_book(arguments.file, arguments, settings)
    if arguments.list_chapters:
        print_chapters(book, arguments.chapters)
        return 0
    if arguments.script:
        return _print_script(book, arguments.report)
    options = options_for(book, options_from(arguments))
    chapters = choose_chapters(book, arguments.chapters)
    # Only narration's pacing keeps one chapter's last sentence apart from the next's heading.
    pacing = NARRATION if chapters else SPEECH
    request = front_end.request(WholeText(book.text), options, has_listener=not chapters)
    report = request.report
    report.choices = [] if arguments.why else None
    # Phonemes are one voice's own, so for them it matters which voice would speak.
    planner = Planner(request, pacing, foresees=arguments.phonemes, is_converted=book.is_converted)
    segments = asyncio.run(planner.all_segments())
    if chapters:
        segments = [
            each for each in segments if chapter_at(book, each.spoken.span(0, 0).start) in chapters
        ]
    told = len(report.warnings)
    phonemes = asyncio.run(phonemes_of(segments, request)) if arguments.phonemes else []
    for warning in report.warnings[told:]:
        print(warning.message, file=sys.stderr)
    for number, segment in enumerate(each for each in segments if each.text):
        if number:
            print()
        style = segment.delivery.style
        print("\n".join(segment.sentences) + (f" <{style}>" if style else ""))
        if phonemes:
            model = segment.delivery.voice.model
            shown = phonemes[number]
            print(f"/{shown.whole}/" if shown else f"({model} takes no phonemes)")
    for choice in report.choices or ():
        print(f"\n{explanation(choice)}")
    return _tell_losses(losses_of(book, report.left_out, chapters), arguments.report)


def _refuse_other_views(arguments: Namespace) -> None:
    for name in ("chapters", "list_chapters", "phonemes", "why"):
        if getattr(arguments, name):
            flag = "--" + name.replace("_", "-")
            raise BadInput(f"--script prints the whole book as it is written. Leave out {flag}.")


def _print_script(book: Book, report: Path | None) -> int:
    from vaak.books.losses import losses_of
    from vaak.books.script.writing import script_of

    print(script_of(book), end="")
    if book.cover:
        print("A script has no cover, so audio that is made from it has none.", file=sys.stderr)
    return _tell_losses(losses_of(book, ()), report)


def _tell_losses(losses: dict[str, list[dict[str, Any]]], report: Path | None) -> int:
    """Gives the exit status."""
    from vaak.books.losses import loss_lines

    if report:
        write_text(report, json.dumps(losses, ensure_ascii=False, indent=2) + "\n")
    for line in loss_lines(losses):
        print(line, file=sys.stderr)
    return 1 if losses["unread"] else 0
