"""Download a model for offline use, or bring it up to date, and check its files."""

import sys
from argparse import ArgumentParser, Namespace

from vaak.cli.shared import add_asr_model, add_model, settings_from
from vaak.errors import ModelUnavailable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="MODEL", help="default: the one that would be served"
    )
    add_model(parser)
    parser.add_argument(
        "--voice",
        action="append",
        default=[],
        help="for Piper and Kokoro; repeatable. Default: those that OpenAI's names mean",
    )
    parser.add_argument("--all", action="store_true", help="every voice that `vaak voices` lists")
    parser.add_argument("--hear", action="store_true", help="Whisper too")
    add_asr_model(parser)


def run(arguments: Namespace) -> int:
    from vaak.hub import refreshing

    with refreshing():
        return _pull(arguments)


def _pull(arguments: Namespace) -> int:
    import asyncio

    from vaak.asr import transcriber
    from vaak.asr.choice import whispers
    from vaak.synthesis.front_end import FrontEnd
    from vaak.voices.catalog import OPENAI_VOICES

    arguments.vaak_model = arguments.name or arguments.vaak_model
    settings = settings_from(arguments)
    front_end = FrontEnd(settings)
    router, missing = front_end.router, 0
    names = [router.default_voice, *(arguments.voice or OPENAI_VOICES)]
    voices = [asyncio.run(router.find_voice(name)) for name in names]
    if arguments.all:
        voices += router.presets
    for model in front_end.registry:
        files = model.backend.files
        for name in files.to_pull([each for each in voices if each.model == model.name]):
            try:
                files.pull(name)
                print(f"{name} is ready")
            except ModelUnavailable as error:  # One voice must not cost the rest.
                print(f"vaak: {error}", file=sys.stderr)
                missing += 1
    for name in whispers(settings) if arguments.hear else ():
        transcriber.fetch(name, settings)
        print(f"{name} is ready")
    return 3 if missing else 0
