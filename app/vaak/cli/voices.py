"""List the model's voices, or store or remove one."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli.shared import add_asr_model, add_model, print_table, settings_from
from vaak.files import read_bytes

if TYPE_CHECKING:
    from vaak.core import Voice
    from vaak.synthesis.synthesizer import Synthesizer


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

    from vaak.synthesis.synthesizer import Synthesizer

    synthesizer = Synthesizer(settings_from(arguments))
    if arguments.action == "add":
        voice = asyncio.run(_add(synthesizer, arguments))
        print(f"Stored {voice.name} as {voice.id}")
    elif arguments.action == "remove":
        print(f"Removed {synthesizer.router.store.remove(arguments.name).name}")
    else:
        rows = [_row(voice) for voice in synthesizer.router.voices()]
        print_table([("ID", "NAME", "LANGUAGE", "MODEL", "SPEAKER", "LICENCE"), *rows])


def _row(voice: Voice) -> tuple[object, ...]:
    borrowed = f" (borrowed from {voice.borrowed_from})" if voice.borrowed_from else ""
    speaker = (voice.speaker or "(stored)") + borrowed
    return voice.id, voice.name, voice.language, voice.model, speaker, voice.licence or ""


async def _add(synthesizer: Synthesizer, arguments: Namespace) -> Voice:
    """Loads only the codec, so it needs no GPU and does not disturb a running server."""
    from vaak.voices.enrollment import Enrollment

    details = arguments.transcript, arguments.language, arguments.consent
    enrollment = Enrollment(arguments.name, read_bytes(arguments.file), *details)
    try:
        return await synthesizer.add_voice(enrollment)
    finally:
        synthesizer.transcriber.close()
