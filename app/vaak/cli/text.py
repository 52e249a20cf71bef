"""Show a text as it will be spoken, with no model loaded."""

from argparse import ArgumentParser, Namespace

from vaak.cli.shared import (
    SCRIPT_HELP,
    add_model,
    add_reading,
    options_from,
    read_book,
    settings_from,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help=SCRIPT_HELP)
    parser.add_argument("--voice", help="see `vaak voices`")
    add_reading(parser)
    add_model(parser)
    parser.add_argument("--chunk-size", type=int, metavar="N", help="characters a segment")


def run(arguments: Namespace) -> None:
    import asyncio

    from vaak.books.opening import options_for
    from vaak.synthesis.planning import Planning

    planning = Planning(settings_from(arguments))
    book = read_book(arguments.file)
    plan = asyncio.run(planning.plan(book.text, options_for(book, options_from(arguments))))
    for number, segment in enumerate(each for each in plan.segments if each.text):
        if number:
            print()
        style = segment.delivery.style
        print("\n".join(segment.sentences) + (f" <{style}>" if style else ""))
