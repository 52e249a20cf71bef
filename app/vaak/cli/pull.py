"""Download a model ahead of offline use."""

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
    import asyncio

    from vaak import engines
    from vaak.hearing import whisper
    from vaak.voices.catalog import OPENAI_VOICES, Catalog

    arguments.vaak_model = arguments.name or arguments.vaak_model
    settings = settings_from(arguments)
    card, _ = engines.choose_card(settings)
    catalog, missing = Catalog(card, settings), 0
    names = [catalog.default, *(arguments.voice or OPENAI_VOICES)]
    names += [voice.id for voice in catalog.presets if arguments.all]
    finder = engines.voice_finder(card, settings)
    speakers = {asyncio.run(catalog.resolve(name, finder)).speaker: None for name in names}
    for speaker in [None] if card.engine == "snac_lm" else speakers:
        try:
            engines.pull(card, settings, speaker)
            print(f"{speaker or card.name} is ready")
        except ModelUnavailable as error:  # One voice that is not served must not cost the rest.
            print(f"vaak: {error}", file=sys.stderr)
            missing += 1
    if arguments.hear:
        whisper.fetch(settings)
        print(f"{settings.vaak_asr_model} is ready")
    return 3 if missing else 0
