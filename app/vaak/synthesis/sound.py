"""What decides a sound, and the name under which the caches keep it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import fields

from pydantic import BaseModel

from vaak.cards import Card, CardVoice
from vaak.core import Reference, Utterance, Voice
from vaak.models.model import Model
from vaak.options import EngineOptions, Options
from vaak.text.segment import Segment


def utterance_of(segment: Segment, options: Options, model: Model) -> Utterance:
    """No option reaches an engine by any other way."""
    delivery = segment.delivery
    return Utterance(
        segment.words,
        delivery.voice,
        delivery.style,
        options.seed,
        model.engine_options(options),
        delivery.pitch,
    )


def sound_name(
    card: Card, utterances: Sequence[Utterance], pace: float = 1.0, weights: str | None = None
) -> str:
    """For utterances of one delivery, joined and played at `pace`.

    A cache that outlives the process gives the version of the `weights`, which may be replaced.
    """
    first, voice = utterances[0], utterances[0].voice
    listed = card.voices.get(voice.id)
    return name_of(
        {
            "engine": card.engine,
            "repository": card.source,
            "weights": weights,
            "card": _own_keys(card, Card),
            "listed_voice": listed and _own_keys(listed, CardVoice),
            "voice": _own_fields(voice),
            "speaker": voice.speaker,
            "recording": voice.reference and recording_name(voice.reference),
            "transcript": voice.reference and voice.reference.transcript,
            "language": voice.language,
            "style": first.style,
            "seed": first.seed,
            "options": _own_keys(first.options, EngineOptions),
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


def _own_keys(table: BaseModel, base: type[BaseModel]) -> dict[str, object] | None:
    """Those that an engine added to `base`. One at its default is left out, as None is."""
    own = table.model_dump(mode="json", exclude=set(base.model_fields), exclude_defaults=True)
    return own or None


def _own_fields(voice: Voice) -> dict[str, object] | None:
    """The same, for an engine that subclasses `Voice`."""
    added = fields(voice)[len(fields(Voice)) :]
    values = ((each, getattr(voice, each.name)) for each in added)
    return {each.name: value for each, value in values if value != each.default} or None
