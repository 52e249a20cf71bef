"""List the model's voices, or store, remove, share or hand over one."""

from __future__ import annotations

import getpass
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vaak.cli.shared import add_asr_model, add_model, print_table, settings_from
from vaak.decoding import decode_text
from vaak.errors import BadInput
from vaak.files import read_bytes

if TYPE_CHECKING:
    from vaak.core import Voice
    from vaak.server.keys import KeyRing
    from vaak.synthesis.synthesizer import Synthesizer
    from vaak.voices.owners import Caller


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    add = actions.add_parser(
        "add", help="store a voice that every key can use", argument_default=SUPPRESS
    )
    add.add_argument("name", metavar="NAME")
    add.add_argument("file", type=Path, metavar="FILE", help="1 to 30 seconds of one person")
    add.add_argument("--transcript", default=None, help="default: what Whisper hears, if installed")
    add.add_argument("--language", default=None, help="default: from the transcript's script")
    add.add_argument("--consent", default=None, metavar="ID", help="your record of their consent")
    add_model(add)
    add_asr_model(add)
    remove = actions.add_parser("remove", help="delete a stored voice")
    remove.add_argument("name", metavar="NAME", help="or its id")
    share = actions.add_parser("share", help="let every key use a stored voice")
    share.add_argument("name", metavar="NAME", help="or its id")
    give = actions.add_parser("give", help="hand voices to the API key on standard input")
    which = give.add_mutually_exclusive_group(required=True)
    which.add_argument("name", nargs="?", metavar="NAME", help="or its id")
    which.add_argument(
        "--from", dest="owner", help="all voices, consents and dictionaries of this OWNER"
    )


def run(arguments: Namespace) -> None:
    import asyncio

    from vaak.synthesis.synthesizer import Synthesizer
    from vaak.voices.owners import ANYONE

    settings = settings_from(arguments)
    synthesizer = Synthesizer(settings)
    store = synthesizer.router.store
    if arguments.action == "add":
        voice = asyncio.run(_add(synthesizer, arguments))
        print(f"Stored {voice.name} as {voice.id}")
    elif arguments.action == "remove":
        print(f"Removed {store.remove(arguments.name).name}")
    elif arguments.action == "share":
        print(f"Shared {store.give(arguments.name, ANYONE).name}")
    elif arguments.action == "give":
        from vaak.dictionaries.store import DictionaryStore
        from vaak.server.keys import KeyRing

        keys = KeyRing(settings)
        key = _read_key(keys)
        if arguments.owner is None:
            voices, consents, dictionaries = [store.give(arguments.name, key)], 0, 0
        else:
            named = DictionaryStore(settings.vaak_voice_dir)
            hashes = store.hashes_labelled(arguments.owner, keys.digests, named.owners())
            voices, consents = store.give_all(arguments.owner, key, keys.digests, named.owners())
            dictionaries = named.give_all(hashes, key)
        for voice in voices:
            print(f"Gave {voice.name} to {voice.owner}")
        if consents:
            print(f"Consents given: {consents}")
        if dictionaries:
            print(f"Dictionaries given: {dictionaries}")
    else:
        _print_voices(synthesizer.voices())


def _print_voices(voices: list[Voice]) -> None:
    """A restriction is too long for a column, so each is written once, under the table."""
    heading = ("ID", "NAME", "LANGUAGE", "MODEL", "SPEAKER", "LICENCE", "OWNER")
    print_table([heading, *map(_row, voices)])
    restrictions = dict.fromkeys((v.model, v.restriction) for v in voices if v.restriction)
    for model, restriction in restrictions:
        print(f"\nRestricted voices of {model}: {restriction}")


def _row(voice: Voice) -> tuple[object, ...]:
    borrowed = f" (borrowed from {voice.borrowed_from})" if voice.borrowed_from else ""
    speaker = (voice.speaker or "(stored)") + borrowed
    owner = "" if voice.speaker else voice.owner or "shared"
    licence = ("Restricted: " if voice.restriction else "") + (voice.licence or "")
    return voice.id, voice.name, voice.language, voice.model, speaker, licence, owner


def _read_key(keys: KeyRing) -> Caller:
    """Never from an argument, which would show in `ps` and in the shell's history."""
    from vaak.server.keys import digest_of
    from vaak.voices.owners import Caller

    if sys.stdin.isatty():
        typed = getpass.getpass("The API key to give to: ").strip()
    else:
        typed = decode_text(sys.stdin.buffer.read(), "Standard input").strip()
    if not typed or "\n" in typed:
        raise BadInput("Give one API key on standard input.")
    if (key := keys.find(digest_of(typed.encode()))) is None:
        raise BadInput(
            "That key is not in VAAK_API_KEY or VAAK_API_KEY_FILE. Add it first, set them as the "
            "server has them, and give only the key, without its name."
        )
    return Caller(key.digest, key.name)


async def _add(synthesizer: Synthesizer, arguments: Namespace) -> Voice:
    """Loads no model, so it needs no GPU and does not disturb a running server."""
    from vaak.voices.enrollment import Enrollment

    details = arguments.transcript, arguments.language, arguments.consent
    enrollment = Enrollment(arguments.name, read_bytes(arguments.file), *details)
    try:
        return await synthesizer.add_voice(enrollment)
    finally:
        synthesizer.transcriber.close()
