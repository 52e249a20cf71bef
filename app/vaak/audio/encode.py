"""Samples to bytes. One encoder serves a whole response, so that segments leave no seams."""

from __future__ import annotations

import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import av
import numpy as np

from vaak.audio.bit_rates import check_bit_rate
from vaak.audio.filters import resampler, to_frame, untangle
from vaak.audio.frames import Framer, frame_length
from vaak.audio.pcm import to_pcm
from vaak.audio.tags import Tags, start_with_tags
from vaak.core import SAMPLE_RATE, Chunk, Samples, Stage
from vaak.errors import BadInput
from vaak.files import remove_abandoned_drafts, replacing
from vaak.tasks import in_thread

LOWEST_RATE, HIGHEST_RATE = 8_000, 48_000
# The formats of bare samples, with their bytes for each.
SAMPLE_WIDTHS = {"pcm": 2, "f32": 4, "mulaw": 1, "alaw": 1}
_USUAL_BITS_A_SAMPLE = 4
_DITHER = 3e-5  # -90 dBFS, one step of a 16-bit sample.


@dataclass(frozen=True)
class Format:
    """A format with no `container` is bare samples, and needs no codec."""

    name: str
    media_type: str
    container: str | None = None
    codec: str = ""
    bit_rate: int | None = None
    default_rate: int = SAMPLE_RATE
    options: Mapping[str, str] = field(default_factory=dict)
    is_bit_rate_chosen: bool = False
    frame_ms: int | None = None

    def rate(self, asked: int | None) -> int:
        rate = self.default_rate if asked is None else asked
        known = av.Codec(self.codec, "w").audio_rates if self.codec else None
        allowed = sorted(each for each in known or () if LOWEST_RATE <= each <= HIGHEST_RATE)
        if rate not in (allowed or range(LOWEST_RATE, HIGHEST_RATE + 1)):
            choices = ", ".join(map(str, allowed)) or f"{LOWEST_RATE} to {HIGHEST_RATE}"
            raise BadInput(
                f"sample_rate: {self.name} takes {choices}, not {rate}.", param="sample_rate"
            )
        return rate

    def at_bit_rate(self, asked: int | None, rate: int | None) -> Format:
        if asked is None:
            return self
        check_bit_rate(asked, self.name, self.codec, self.rate(rate))
        return replace(self, bit_rate=int(asked), is_bit_rate_chosen=True)

    def in_frames(self, frame_ms: int | None, rate: int | None) -> Format:
        if frame_ms is None:
            return self
        if self.name not in SAMPLE_WIDTHS:
            message = f"frame_ms: it needs a format of {', '.join(SAMPLE_WIDTHS)}, not {self.name}."
            raise BadInput(message, param="frame_ms")
        frame_length(frame_ms, self.rate(rate))
        return replace(self, frame_ms=frame_ms)


FORMATS = {
    each.name: each
    for each in (
        Format("mp3", "audio/mpeg", "mp3", "libmp3lame", 64_000),
        Format("opus", "audio/ogg", "ogg", "libopus", 48_000),
        Format("aac", "audio/aac", "adts", "aac", 64_000),
        Format("flac", "audio/flac", "flac", "flac"),
        Format("wav", "audio/wav", "wav", "pcm_s16le"),
        Format("pcm", "audio/pcm"),
        Format("f32", "application/octet-stream"),
        Format("mulaw", "audio/PCMU", "mulaw", "pcm_mulaw", default_rate=8_000),
        Format("alaw", "audio/PCMA", "alaw", "pcm_alaw", default_rate=8_000),
    )
}


# These cannot be streamed, as their index is written last.
FILE_FORMATS = FORMATS | {
    name: Format(name, "audio/mp4", "mp4", "aac", 64_000, options={"brand": f"{name.upper()} "})
    for name in ("m4a", "m4b")
}


def find_format(
    name: str, param: str = "response_format", among: Mapping[str, Format] = FORMATS
) -> Format:
    if (found := among.get(name.strip().lower())) is None:
        raise BadInput(
            f"{param}: {name[:40]!r} is not a format. Use {', '.join(among)}.", param=param
        )
    return found


def format_of(path: Path, name: str | None = None) -> Format:
    suffix = path.suffix.lower().removeprefix(".")
    return find_format(
        name or {"ogg": "opus", "ulaw": "mulaw"}.get(suffix, suffix), "format", FILE_FORMATS
    )


class _Pipe:
    """Has no `seek`, so a muxer that writes to it knows that it is streaming."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._pieces.append(data)
        return len(data)

    def drain(self) -> bytes:
        data, self._pieces = b"".join(self._pieces), []
        return data


class Encoder(Stage[Samples, bytes]):
    """Gives bytes as they are ready; or, given a `file`, writes there with true lengths."""

    def __init__(
        self,
        audio_format: Format,
        rate: int | None = None,
        file: IO[bytes] | None = None,
        tags: Tags | None = None,
    ):
        self.format, self.rate = audio_format, audio_format.rate(rate)
        self._resampler = resampler(SAMPLE_RATE, self.rate)
        frame_ms = audio_format.frame_ms
        self._framer = Framer(frame_length(frame_ms, self.rate) if frame_ms else 1)
        self._pipe = _Pipe()
        self._sink: Any = file or self._pipe
        self._position = 0
        self._dither: np.random.Generator | None = None
        self._has_ended = False
        if audio_format.container:
            # bitexact keeps FFmpeg's own tags out, so a wav header is the plain 44 bytes.
            options = {"flush_packets": "1", "fflags": "+bitexact", **audio_format.options}
            if audio_format.container == "ogg" and file is None:
                # A page would hold a second of audio. These short ones cost 11 kbit/s in headers.
                options["page_duration"] = "20000"
            self._container = av.open(
                self._sink, "w", audio_format.container, container_options=options
            )
            stream = self._container.add_stream(audio_format.codec, self.rate, layout="mono")
            assert isinstance(stream, av.AudioStream)
            self._stream = stream
            weakref.finalize(self, untangle, stream.codec_context)
            self._stream.codec_context.thread_count = 1
            if audio_format.bit_rate:
                self._set_bit_rate(audio_format.bit_rate)
            if tags and audio_format.container != "wav":
                start_with_tags(self._container, tags)
            else:
                self._container.start_encoding()

    def push(self, samples: Samples) -> bytes:
        self._write(self._framer.push(self._resampler.push(samples)))
        return self._pipe.drain()

    def flush(self) -> bytes:
        if self._has_ended:
            return b""
        self._has_ended = True
        self._write(self._framer.push(self._resampler.flush()))
        self._write(self._framer.flush())
        if self.format.container:
            self._container.mux(self._stream.encode(None))
            self._container.close()
        return self._pipe.drain()

    def close(self) -> None:
        """Frees the codec now. Left to the cycle collector, abandoned ones would pile up."""
        if self.format.container and not self._has_ended:
            self._has_ended = True
            with suppress(av.FFmpegError, ValueError):
                self._container.close()

    def _set_bit_rate(self, bit_rate: int) -> None:
        if not self.format.is_bit_rate_chosen:
            bit_rate = min(bit_rate, _USUAL_BITS_A_SAMPLE * self.rate)
        elif self.format.codec == "libopus":
            # At a variable rate, it spends up to half as much again as it was asked to.
            self._stream.codec_context.options["vbr"] = "off"
        elif self.format.codec == "aac":
            # After a digital silence its rate control overshoots, by up to 80% on speech.
            self._dither = np.random.default_rng(0)
        self._stream.bit_rate = bit_rate

    def _write(self, samples: Samples) -> None:
        if not len(samples):
            return
        if self._dither:
            samples = samples + _DITHER * self._dither.standard_normal(len(samples), np.float32)
        if self.format.container:
            frame = to_frame(samples.clip(-1, 1), self.rate, self._position)
            self._container.mux(self._stream.encode(frame))
            self._position += len(samples)
        elif self.format.name == "f32":
            self._sink.write(samples.astype("<f4").tobytes())
        else:
            self._sink.write(to_pcm(samples))


async def encode_stream(
    chunks: AsyncIterator[Chunk], encoder: Encoder, buffer_seconds: float = 0
) -> AsyncGenerator[bytes, None]:
    """Bytes as they are ready, but none before `buffer_seconds` of audio. Ends the encoder."""
    held, seconds = b"", 0.0
    with closing(encoder):
        while (chunk := await anext(chunks, None)) is not None:
            held += await _run(encoder, partial(encoder.push, chunk.samples))
            seconds += len(chunk.samples) / chunk.sample_rate
            if held and seconds >= buffer_seconds:
                yield held
                held = b""
        held += await _run(encoder, encoder.flush)
    if held:
        yield held


async def encode_to_file(chunks: AsyncIterator[Chunk], encoder: Encoder) -> None:
    """For an encoder that was given a file."""
    async for _ in encode_stream(chunks, encoder):
        pass


async def _run(encoder: Encoder, step: Callable[[], bytes]) -> bytes:
    """Only compression is slow enough to be worth another thread."""
    return await in_thread(step) if encoder.format.bit_rate else step()


@contextmanager
def writing(
    path: Path,
    name: str | None = None,
    rate: int | None = None,
    bit_rate: int | None = None,
    tags: Tags | None = None,
    frame_ms: int | None = None,
) -> Iterator[Encoder]:
    """An encoder onto `path`. If anything fails, a file that was there stays whole."""
    audio_format = format_of(path, name).at_bit_rate(bit_rate, rate).in_frames(frame_ms, rate)
    remove_abandoned_drafts(path.resolve().parent)
    with replacing(path) as file:
        encoder = Encoder(audio_format, rate, file, tags)
        with closing(encoder):
            yield encoder
            encoder.flush()
