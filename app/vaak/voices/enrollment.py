"""From a recording to a stored voice."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from vaak.core import Reference, Samples, Voice
from vaak.errors import BadInput
from vaak.text.languages import find_language, language_of_script
from vaak.voices.formats import samples_to_clone
from vaak.voices.owners import Caller
from vaak.voices.store import VoiceStore

LONGEST_NOTE = 2_000


@dataclass(frozen=True)
class Enrollment:
    name: str
    recording: bytes = field(repr=False)
    transcript: str | None = None
    language: str | None = None
    consent: str | None = None


async def enroll_voice(
    enrollment: Enrollment,
    store: VoiceStore,
    caller: Caller,
    try_reference: Callable[[Reference], Awaitable[None]],
    transcribe: Callable[[Samples, str | None], Awaitable[str | None]],
) -> Voice:
    """The cheap checks come first, so that a bad name costs no model any work."""
    await asyncio.to_thread(store.check_name, enrollment.name, caller)
    for param, note in (("transcript", enrollment.transcript), ("consent", enrollment.consent)):
        if len(note or "") > LONGEST_NOTE:
            raise BadInput(f"{param}: the limit is {LONGEST_NOTE:,} characters.", param=param)
    language = find_language(enrollment.language).code if enrollment.language else None

    samples = await asyncio.to_thread(samples_to_clone, enrollment.recording, "audio_sample")
    transcript = (enrollment.transcript or "").strip() or await transcribe(samples, language)
    if language is None:
        written = language_of_script(transcript or "")
        language = written.code if written else "en"
    reference = Reference(samples, transcript)
    await try_reference(reference)
    return await asyncio.to_thread(
        store.add, enrollment.name, language, reference, enrollment.consent, caller
    )
