"""Recordings, in whatever form people make them, as mono float32."""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import chain, groupby
from typing import IO, Any

import av
import numpy as np
from numpy.typing import NDArray

from vaak.audio.filters import untangle
from vaak.audio.join import EDGE_FADE, ramp
from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples
from vaak.errors import BadInput

LOWEST_RATE, HIGHEST_RATE, MOST_CHANNELS = 4_000, 384_000, 16
MOST_SAMPLES = 4 * 3600 * 48_000 * 2  # Four hours of stereo at 48 kHz.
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
            yield from _converted(_frames(container, name, param), rate)
    except BadInput:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        raise BadInput(
            f"{name} is not audio, or is damaged. Use wav, mp3, m4a, ogg, flac or webm.",
            param=param,
            code="invalid_audio",
        ) from error


def chapter_starts(source: IO[bytes]) -> list[float]:
    """In seconds, of a recording that has been decoded. A pipe cannot be read again to tell."""
    if not source.seekable():
        return []
    source.seek(0)
    with av.open(source, "r", options=_SELF_CONTAINED, metadata_errors="ignore") as container:
        return [float(each["start"] * (each["time_base"] or 0)) for each in container.chapters()]


def _frames(
    container: av.container.InputContainer, name: str, param: str | None
) -> Iterator[av.AudioFrame]:
    """All that decodes. Damage is an error only where nothing does."""
    count, damage = 0, None
    try:
        for packet in container.demux(audio=0):
            try:
                frames = packet.decode()
            except av.FFmpegError as error:
                damage = error
                continue
            for frame in frames:
                assert isinstance(frame, av.AudioFrame)
                count += frame.samples * frame.layout.nb_channels
                _check(frame, count, name, param)
                yield frame
    except av.FFmpegError as error:
        damage = error
    if damage and not count:
        raise damage


def _check(frame: av.AudioFrame, count: int, name: str, param: str | None) -> None:
    """Before resampling, which would make gigabytes of a few samples at 1 Hz."""
    if not LOWEST_RATE <= frame.sample_rate <= HIGHEST_RATE:
        cause = f"a sample rate of {frame.sample_rate:,} Hz"
        cause += f". The limits are {LOWEST_RATE:,} and {HIGHEST_RATE:,}"
    elif frame.layout.nb_channels > MOST_CHANNELS:
        cause = f"{frame.layout.nb_channels} channels. The limit is {MOST_CHANNELS}"
    elif count > MOST_SAMPLES:
        cause = f"over {MOST_SAMPLES:,} samples, which is the limit"
    else:
        return
    raise BadInput(f"{name} has {cause}.", param=param, code="invalid_audio")


def _converted(frames: Iterator[av.AudioFrame], rate: int | None) -> Iterator[tuple[Samples, int]]:
    """Files that were joined may change their rate or channels midway."""
    for _, alike in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        converter = av.AudioResampler("fltp", rate=rate)
        for frame in chain(alike, [None]):
            if frame:
                frame.pts, rate = None, rate or frame.sample_rate
            for block in converter.resample(frame):
                yield (
                    _mono(np.nan_to_num(block.to_ndarray(), posinf=1, neginf=-1)),
                    block.sample_rate,
                )
        untangle(converter)


def _mono(channels: NDArray[Any]) -> Samples:
    mix: Samples = channels.mean(axis=0, dtype=np.float32)
    # Channels in opposite phase cancel, and then one alone is the recording.
    cancels = len(channels) == 2 and np.abs(mix).sum() < 0.1 * np.abs(channels[0]).sum()
    return channels[0].astype(np.float32) if cancels else mix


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
