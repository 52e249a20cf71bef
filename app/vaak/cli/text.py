"""Show a text as it will be spoken, with no model loaded."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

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
from vaak.files import check_outputs, write_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help=SCRIPT_HELP)
    parser.add_argument("--voice", help="see `vaak voices`")
    parser.add_argument("--phonemes", action="store_true", help="show each segment's too")
    parser.add_argument("--why", action="store_true", help="show why each reading was chosen")
    add_book(parser)
    add_reading(parser)
    add_model(parser)
    parser.add_argument("--chunk-size", type=int, metavar="N", help="characters a segment")
    parser.add_argument("--report", type=Path, metavar="FILE", help="what was left out, as JSON")


def run(arguments: Namespace) -> int:
    import asyncio

    from vaak.books.chapters import chapter_at, choose_chapters
    from vaak.books.losses import loss_lines, losses_of
    from vaak.books.opening import options_for
    from vaak.synthesis.front_end import FrontEnd, phonemes_of
    from vaak.synthesis.planner import Planner
    from vaak.synthesis.source import WholeText
    from vaak.text.reading.choice import explanation
    from vaak.text.splitting.packing import NARRATION, SPEECH

    settings = settings_from(arguments)
    front_end = FrontEnd(settings)
    check_outputs(files_read(settings, arguments.file), arguments.report)
    book = read_book(arguments.file, arguments, settings)
    if arguments.list_chapters:
        print_chapters(book, arguments.chapters)
        return 0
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
    losses = losses_of(book, report.left_out, chapters)
    if arguments.report:
        write_text(arguments.report, json.dumps(losses, ensure_ascii=False, indent=2) + "\n")
    for line in loss_lines(losses):
        print(line, file=sys.stderr)
    return 1 if book.unread else 0
