"""Recordings, in whatever form people make them, as mono float32."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

import av
import numpy as np

from vaak.audio.join import EDGE_FADE, ramp
from vaak.core import SAMPLE_RATE, Samples, silence
from vaak.errors import BadInput

MAX_REFERENCE_BYTES = 10 << 20
SHORTEST_REFERENCE, LONGEST_REFERENCE = 1, 30
REFERENCE_LEVEL = 0.07  # RMS of the speech, about -23 dBFS.

# Playlists and the like name other files or URLs, which FFmpeg would go and open.
_SELF_CONTAINED = {
    "format_whitelist": "wav,w64,mp3,mov,ogg,flac,matroska,aac,aiff,amr,caf,mpeg,asf,au",
    "protocol_whitelist": "none",
}


def decode(
    source: IO[bytes], rate: int | None, name: str, param: str | None = None
) -> Iterator[tuple[Samples, int]]:
    """Blocks of samples with their rate: `rate`, or else the recording's own."""
    try:
        with av.open(source, "r", options=_SELF_CONTAINED, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise BadInput(f"{name} has no audio track.", param=param)
            converter = av.AudioResampler("fltp", rate=rate)
            for frame in _then_none(container.decode(audio=0)):
                for block in converter.resample(frame):
                    samples = block.to_ndarray().mean(axis=0, dtype=np.float32)
                    yield np.nan_to_num(samples, posinf=1, neginf=-1), block.sample_rate
    except BadInput:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        raise BadInput(
            f"{name} is not audio, or is damaged. Use wav, mp3, m4a, ogg, flac or webm.",
            param=param,
            code="invalid_audio",
        ) from error


def _then_none(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    yield from frames
    yield None


def read_audio(
    source: IO[bytes], rate: int, seconds: float, name: str, param: str | None = None
) -> Samples:
    """The whole recording. Decoding stops, with an error, as soon as it passes `seconds`."""
    blocks, length = [silence(0)], 0
    for block, _ in decode(source, rate, name, param):
        blocks.append(block)
        length += len(block)
        if length > (seconds + 0.25) * rate:  # Codecs pad the end.
            raise BadInput(
                f"{name} is too long: the limit is {seconds:g} seconds.",
                param=param,
                code="audio_too_long",
            )
    return np.concatenate(blocks)


def read_reference(data: bytes, param: str = "reference_audio") -> Samples:
    """A voice to clone: trimmed of silence and brought to one level."""
    if len(data) > MAX_REFERENCE_BYTES:
        raise BadInput(f"{param} is too large: the limit is 10 MiB.", param=param)
    samples: Samples = read_audio(io.BytesIO(data), SAMPLE_RATE, LONGEST_REFERENCE, param, param)
    window = SAMPLE_RATE // 50
    windows = samples[: len(samples) // window * window].reshape(-1, window)
    levels = windows.std(axis=1, dtype=np.float64)
    if not len(levels) or levels.max() < 0.001:
        raise BadInput(f"{param} is silent.", param=param, code="silent_audio")
    # Relative to the loudest moment, so that a quiet microphone trims as a loud one does.
    speech = np.flatnonzero(levels > levels.max() / 50)
    samples = samples[max(0, speech[0] - 2) * window : (speech[-1] + 3) * window]
    if len(samples) < SHORTEST_REFERENCE * SAMPLE_RATE:
        raise BadInput(
            f"{param} is too short: it has {len(samples) / SAMPLE_RATE:.1f} seconds of sound, "
            f"and needs {SHORTEST_REFERENCE} to {LONGEST_REFERENCE}.",
            param=param,
            code="audio_too_short",
        )
    samples -= samples.mean()
    level = np.sqrt(np.mean(levels[speech] ** 2))
    samples *= min(REFERENCE_LEVEL / level, 0.95 / np.abs(samples).max())
    samples[:EDGE_FADE] *= ramp(EDGE_FADE)
    samples[-EDGE_FADE:] *= ramp(EDGE_FADE)[::-1]
    return samples
