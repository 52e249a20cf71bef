"""What the workers that run torch share."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import numpy as np
import soundfile
import torch

from vaak.core import SAMPLE_RATE
from vaak.engines.resident.messages import Audio

T = TypeVar("T")

_REMEMBERED_VOICES = 32
# Vaak filters each piece on its event loop.
_LONGEST_PIECE = 24_000


class RecentVoices(Generic[T]):
    """What a model has derived from the recordings that were used last."""

    def __init__(self, derive: Callable[[bytes], T]) -> None:
        self._derive = derive
        self._derived: dict[bytes, T] = {}

    def of(self, recording: bytes) -> T:
        key = hashlib.sha256(recording).digest()
        derived = self._derived.pop(key) if key in self._derived else self._derive(recording)
        self._derived[key] = derived
        if len(self._derived) > _REMEMBERED_VOICES:
            del self._derived[next(iter(self._derived))]
        return derived


def as_wav(samples: bytes, rate: int = SAMPLE_RATE) -> bytes:
    """The packages ask for a path, but hand it to librosa, which reads from memory too."""
    file = io.BytesIO()
    soundfile.write(file, np.frombuffer(samples, np.float32), rate, "FLOAT", format="WAV")
    return file.getvalue()


def warm_up_recording() -> bytes:
    """librosa compiles code when it is first used, which would look like a stall in a job."""
    noise = np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE)
    return noise.astype(np.float32).tobytes()


def seed_torch(seed: int | None) -> None:
    """A job with no seed must not go on from where another's seed left off."""
    if seed is None:
        torch.seed()
    else:
        torch.manual_seed(seed)


def in_pieces(wave: torch.Tensor) -> Iterator[Audio]:
    for piece in wave.flatten().float().cpu().split(_LONGEST_PIECE):
        yield Audio(piece.numpy().tobytes())
