"""What decides a sound, and the name under which the caches keep it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence

from vaak.cards import Card
from vaak.core import Reference, Utterance
from vaak.options import Options
from vaak.text.segment import Segment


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


def sound_name(
    card: Card, utterances: Sequence[Utterance], pace: float = 1.0, weights: str | None = None
) -> str:
    """For utterances of one delivery, joined and played at `pace`.

    A cache that outlives the process gives the version of the `weights`, which may be replaced.
    """
    first, voice = utterances[0], utterances[0].voice
    return name_of(
        {
            "repository": card.source,
            "weights": weights,
            "codec": card.codec,
            "command": list(card.command) or None,
            "layout": None if voice.reference else voice.layout,  # Cloning has one layout.
            "speaker": voice.speaker,
            "speaker_repository": speaker_repository(card, voice.id),
            "adapter": voice.adapter,
            "recording": voice.reference and recording_name(voice.reference),
            "transcript": voice.reference and voice.reference.transcript,
            "language": voice.language,
            "style": first.style,
            "seed": first.seed,
            "sampling": first.sampling.over(card.sampling).given(),
            "pitch": first.pitch or None,
            "pace": pace,
            "texts": [each.text for each in utterances],
            "phonemes": [[list(given) for given in each.phonemes] for each in utterances],
        }
    )


def name_of(facts: Mapping[str, object]) -> str:
    """The SHA-256 of the facts as sorted JSON. A fact that is None is left out of it.

    So a new fact renames nothing for those who do not use it.
    """
    given = {name: value for name, value in facts.items() if value is not None}
    text = json.dumps(given, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def recording_name(reference: Reference) -> str:
    return hashlib.sha256(reference.samples.tobytes()).hexdigest()


def speaker_repository(card: Card, voice_id: str) -> str | None:
    return card.voices[voice_id].repository if voice_id in card.voices else None
