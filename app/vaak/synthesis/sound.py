"""What decides a sound, and the name under which the segment cache and narration both keep it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import fields

from vaak.cards import Card
from vaak.core import Utterance, Voice
from vaak.options import Options
from vaak.text.segment import Segment

_ALWAYS_NAMED = ("text", "voice", "style", "seed")


def utterance_of(segment: Segment, options: Options) -> Utterance:
    """No option reaches an engine by any other way."""
    delivery = segment.delivery
    return Utterance(
        segment.text,
        delivery.voice,
        delivery.style,
        options.seed,
        options.sampling,
        delivery.pitch,
        segment.phonemes,
    )


def sound_name(card: Card, utterances: Sequence[Utterance], pace: float = 1.0) -> str:
    """For utterances of one delivery, joined and played at `pace`.

    Users' takes are filed under it, so a sound must keep its name from one release to the next.
    A field that is added to `Utterance` therefore counts only where it is not at its default.
    """
    first, voice = utterances[0], utterances[0].voice
    layout = "svara" if voice.reference else voice.layout  # Cloning has one layout.
    sound = (card.repository, card.codec, layout, card.sampling, _who(voice), pace, first.seed)
    spoken = " ".join(each.text for each in utterances)
    if voice.borrowed_from:  # One speaker says the same letters differently in each language.
        spoken = f"{voice.language}: {spoken}"
    if voice.adapter or card.command:
        spoken = f"{voice.adapter or (card.command, voice.language)}: {spoken}"
    others = [
        (place, each.name, getattr(utterance, each.name))
        for place, utterance in enumerate(utterances)
        for each in fields(Utterance)
        if each.compare
        and each.name not in _ALWAYS_NAMED
        and getattr(utterance, each.name) != each.default
    ]
    return hashlib.sha256(repr((sound, spoken, first.style, *others)).encode()).hexdigest()


def _who(voice: Voice) -> object:
    if (reference := voice.reference) is None:
        return voice.speaker
    return reference.frames or hashlib.sha256(
        reference.samples.tobytes()
    ).digest(), reference.transcript
