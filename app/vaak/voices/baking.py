"""From a recording to a stored voice."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from vaak.audio.read import read_reference
from vaak.core import Reference, Samples, Voice
from vaak.errors import BadInput
from vaak.text.languages import find_language, language_of_script
from vaak.voices.catalog import Catalog

LONGEST_NOTE = 2_000


async def bake(
    catalog: Catalog,
    encode: Callable[[Voice], Awaitable[Voice]],
    hear: Callable[[Samples, str | None], Awaitable[str | None]],
    name: str,
    recording: bytes,
    transcript: str | None,
    language: str | None,
    consent: str | None,
) -> Voice:
    """The cheap checks come first, so that a bad name does not cost an encoding."""
    await asyncio.to_thread(catalog.check_new_name, name)
    for param, note in (("transcript", transcript), ("consent", consent)):
        if len(note or "") > LONGEST_NOTE:
            raise BadInput(f"{param}: the limit is {LONGEST_NOTE:,} characters.", param=param)
    code = find_language(language).code if language else None
    samples = await asyncio.to_thread(read_reference, recording, "audio_sample")
    transcript = (transcript or "").strip() or await hear(samples, code)
    written = language_of_script(transcript or "")
    code = code or (written.code if written else "en")
    voice = await encode(Voice(name, name, code, reference=Reference(samples, transcript)))
    assert voice.reference
    return await asyncio.to_thread(catalog.store.add, name, code, voice.reference, consent)
