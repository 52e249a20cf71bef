"""What Vaak and a worker tell each other. Samples are float32 bytes, as the two numpys differ."""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from vaak.core import Fault

HEADER_BYTES = 4


@dataclass(frozen=True)
class Job:
    """One utterance, with all that it needs, so that a new worker can take over at any time.

    Attributes:
        settings: The model's own, as its backend gives them.
        reference: The recording to clone, at `SAMPLE_RATE`.
    """

    text: str
    seed: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    reference: bytes | None = None


@dataclass(frozen=True)
class Cancel:
    """Stops the latest job, if that is still running."""


@dataclass(frozen=True)
class Ready:
    device: str
    precision: str
    sample_rate: int


@dataclass(frozen=True)
class Working:
    """The model has made a step, and so has not stalled."""


@dataclass(frozen=True)
class Audio:
    samples: bytes


@dataclass(frozen=True)
class UnknownLetters:
    """Those of the text that the model has no tokens for."""

    letters: frozenset[str]


@dataclass(frozen=True)
class Done:
    """The last word on every job, even a cancelled one."""

    fault: Fault | None = None


Reply = Ready | Working | Audio | UnknownLetters | Done


def framed(message: Job | Cancel | Reply) -> bytes:
    body = pickle.dumps(message, protocol=5)
    return len(body).to_bytes(HEADER_BYTES) + body
