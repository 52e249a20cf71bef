"""List the model's voices, or store or remove one."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli.shared import add_asr_model, add_model, print_table, settings_from
from vaak.files import read_bytes

if TYPE_CHECKING:
    from vaak.core import Voice
    from vaak.studio import Studio


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    add = actions.add_parser("add", help="store a voice", argument_default=SUPPRESS)
    add.add_argument("name", metavar="NAME")
    add.add_argument("file", type=Path, metavar="FILE", help="1 to 30 seconds of one person")
    add.add_argument("--transcript", default=None, help="default: what Whisper hears, if installed")
    add.add_argument("--language", default=None, help="default: from the transcript's script")
    add.add_argument("--consent", default=None, metavar="ID", help="your record of their consent")
    add_model(add)
    add_asr_model(add)
    remove = actions.add_parser("remove", help="delete a stored voice")
    remove.add_argument("name", metavar="NAME", help="or its id")


def run(arguments: Namespace) -> None:
    import asyncio

    from vaak.studio import Studio

    studio = Studio(settings_from(arguments))
    if arguments.action == "add":
        voice = asyncio.run(_add(studio, arguments))
        print(f"Stored {voice.name} as {voice.id}")
    elif arguments.action == "remove":
        print(f"Removed {studio.catalog.store.remove(arguments.name).name}")
    else:
        rows = [
            (voice.id, voice.name, voice.language, voice.speaker or "(stored)")
            for voice in studio.catalog.voices()
        ]
        print_table([("ID", "NAME", "LANGUAGE", f"{studio.card.name.upper()} SPEAKER"), *rows])


async def _add(studio: Studio, arguments: Namespace) -> Voice:
    """Loads only the codec, so it needs no GPU and does not disturb a running server."""
    from dataclasses import replace

    from vaak.engines import needs_gpu_extra
    from vaak.engines.snac_lm.checkpoint import fetch_codec
    from vaak.voices.baking import bake

    async def encode(voice: Voice) -> Voice:
        with needs_gpu_extra(studio.card):
            from vaak.engines.snac.encoder import ReferenceEncoder
            from vaak.engines.snac.model import load_snac
        assert voice.reference
        encoder = ReferenceEncoder(load_snac(*fetch_codec(studio.card, studio.settings)))
        return replace(voice, reference=await encoder.encode(voice.reference))

    details = arguments.transcript, arguments.language, arguments.consent
    try:
        recording, hear = read_bytes(arguments.file), studio.ear.transcript_of
        return await bake(studio.catalog, encode, hear, arguments.name, recording, *details)
    finally:
        studio.ear.close()
