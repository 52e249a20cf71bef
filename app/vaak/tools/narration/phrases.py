"""A script, as the phrases that are spoken, kept and checked one by one.

A phrase is a sentence, so an edit to one sentence changes no other phrase.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace

from vaak.cards import Card
from vaak.errors import BadInput
from vaak.options import Options
from vaak.synthesis.synthesizer import Synthesizer
from vaak.text.packing import NARRATION
from vaak.text.segment import Delivery, Segment


@dataclass(frozen=True, slots=True)
class Phrase:
    """One segment, or the several of a long sentence. `key` changes whenever its sound would."""

    segments: list[Segment]
    key: str

    @property
    def written(self) -> str:
        return " ".join(filter(None, (segment.written for segment in self.segments)))

    @property
    def spoken(self) -> str:
        return " ".join(segment.text for segment in self.to_speak)

    @property
    def to_speak(self) -> list[Segment]:
        """Without the breaks around it, which are no part of a take."""
        return [replace(each, follows_break=False) for each in self.segments if each.text]

    @property
    def closing_break(self) -> float:
        return 0 if self.segments[-1].text else self.segments[-1].pause

    @property
    def delivery(self) -> Delivery:
        return self.segments[0].delivery

    @property
    def pause(self) -> float:
        return self.segments[0].pause


async def phrases_of(script: str, synthesizer: Synthesizer, options: Options) -> list[Phrase]:
    """Every voice is found here, so a misspelt one stops the run before anything is spoken."""
    sentences: list[list[Segment]] = []
    for segment in (await synthesizer.plan(script, options, NARRATION, downloads=True)).segments:
        if sentences and (segment.continues or not segment.text):
            sentences[-1].append(segment)
        else:
            sentences.append([segment])
    if not sentences or not sentences[0][0].text:
        raise BadInput("The script has no words to speak.")

    def phrase(segments: list[Segment]) -> Phrase:
        card = synthesizer.registry.model_of(segments[0].delivery.voice).card
        return Phrase(segments, _key(segments, card, options))

    return [phrase(segments) for segments in sentences]


def _key(segments: list[Segment], card: Card, options: Options) -> str:
    """Users' caches are filed under this, so a change to it has them speak whole books again."""
    voice, style = segments[0].delivery.voice, segments[0].delivery.style
    reference = voice.reference
    sound = (
        card.repository,
        card.codec,
        "svara" if reference else voice.layout,  # Cloning has one layout.
        card.sampling,
        (reference.frames, reference.transcript) if reference else voice.speaker,
        options.speed,
        options.seed,
    )
    spoken = " ".join(segment.text for segment in segments if segment.text)
    if voice.borrowed_from:  # One speaker says the same letters differently in each language.
        spoken = f"{voice.language}: {spoken}"
    return hashlib.sha256(repr((sound, spoken, style)).encode()).hexdigest()
