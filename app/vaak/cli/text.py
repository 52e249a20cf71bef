"""Show a text as it will be spoken, with no model loaded."""

from argparse import ArgumentParser, Namespace

from vaak.cli.shared import add_reading, options_from, read_input, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="default: standard input"
    )
    add_reading(parser)
    parser.add_argument("--chunk-size", type=int, metavar="N", help="characters a segment")


def run(arguments: Namespace) -> None:
    from vaak.text.languages import find_language, language_of_script
    from vaak.text.lexicon import read_dictionary
    from vaak.text.script import Script

    dictionary = read_dictionary(settings_from(arguments).vaak_pronunciations)
    asked = arguments.language and find_language(arguments.language)
    options, text = options_from(arguments), read_input(arguments.file)
    language = asked or language_of_script(text) or find_language("en")
    for number, segment in enumerate(
        Script(language.code, options, dictionary=dictionary).whole(text)
    ):
        tag = f" <{segment.style}>" if segment.style else ""
        print("\n" * bool(number) + "\n".join(segment.sentences) + tag)
