"""WAV and bare samples, read as they arrive.

FFmpeg would do neither of the two things needed here. It reads ahead before it gives any audio,
and it takes a file that is cut short for a whole one.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass

import numpy as np

from vaak.audio.filters import resampler
from vaak.audio.pcm import silence
from vaak.audio.read import HIGHEST_RATE, LOWEST_RATE, MOST_CHANNELS
from vaak.core import SAMPLE_RATE, Samples, Stage
from vaak.engines.speech_server.failures import Faltered, ServerFailed

CUT_SHORT = "broke off its answer"
_DAMAGED = "sent a damaged WAV file"
_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_INTEGER: (1, 2, 3, 4), _FLOAT: (4, 8)}
_LARGEST_CHUNK = 1 << 20
# Streams give 0, or a size near 2**31 or 2**32, for a length that is not yet known.
_PLACEHOLDERS_FROM = 1 << 30


@dataclass(frozen=True)
class SampleFormat:
    rate: int
    channels: int = 1
    width: int = 2
    encoding: int = _INTEGER

    def __post_init__(self) -> None:
        if self.width not in _WIDTHS.get(self.encoding, ()):
            raise ServerFailed("sent a WAV file whose samples are neither integers nor floats")
        if not (LOWEST_RATE <= self.rate <= HIGHEST_RATE and 1 <= self.channels <= MOST_CHANNELS):
            raise ServerFailed(f"claims {self.channels} channels at {self.rate} Hz")

    @classmethod
    def of_chunk(cls, chunk: bytes) -> SampleFormat:
        try:
            encoding, channels, rate, _, frame, bits = struct.unpack_from("<HHIIHH", chunk)
            if encoding == _EXTENSIBLE:
                (encoding,) = struct.unpack_from("<H", chunk, 24)
        except struct.error:
            raise ServerFailed(_DAMAGED) from None
        found = cls(rate, channels, -(-bits // 8), encoding)
        if frame != found.frame_size:
            raise ServerFailed(_DAMAGED)
        return found

    @property
    def frame_size(self) -> int:
        return self.channels * self.width

    def mono(self, frames: bytes) -> Samples:
        if self.encoding == _FLOAT:
            floats = np.frombuffer(frames, f"<f{self.width}")
            values = np.nan_to_num(floats, posinf=1, neginf=-1).clip(-16, 16)
        elif self.width == 1:  # Only this width is unsigned.
            values = np.frombuffer(frames, np.uint8) / 128 - 1
        else:
            widened = np.zeros((len(frames) // self.width, 4), np.uint8)
            widened[:, -self.width :] = np.frombuffer(frames, np.uint8).reshape(-1, self.width)
            values = widened.view("<i4") / 2**31
        samples: Samples = values.reshape(-1, self.channels).mean(axis=1, dtype=np.float32)
        return samples


class PcmReader(Stage[bytes, Samples]):
    """Bare samples, to mono at `SAMPLE_RATE`."""

    def __init__(self, form: SampleFormat) -> None:
        self._format = form
        self._resampler = resampler(form.rate, SAMPLE_RATE)
        self._held = b""

    def push(self, piece: bytes) -> Samples:
        data = self._held + piece
        whole = len(data) - len(data) % self._format.frame_size
        self._held = data[whole:]
        return self._resampler.push(self._format.mono(data[:whole])) if whole else silence(0)

    def flush(self) -> Samples:
        if self._held:
            raise Faltered(CUT_SHORT)
        return self._resampler.flush()


class WavReader(Stage[bytes, Samples]):
    """One file, or several in a row, as a server sends that makes a file of each sentence."""

    def __init__(self) -> None:
        self.has_open_end = False
        self._held = b""
        self._format: SampleFormat | None = None
        self._audio: PcmReader | None = None
        self._owed = 0
        self._awaits_audio = True
        self._awaits_padding = False

    def push(self, piece: bytes) -> Samples:
        self._held += piece
        blocks = [silence(0)]
        while self._held:
            if self._audio:
                blocks += self._read_audio(self._audio)
            elif not self._read_chunk():
                break
        return np.concatenate(blocks)

    def flush(self) -> Samples:
        if self._audio and self.has_open_end:
            return self._audio.flush()
        if self._audio or self._held or self._awaits_audio:
            raise Faltered(CUT_SHORT)
        return silence(0)

    def _take(self, count: int) -> bytes:
        taken, self._held = self._held[:count], self._held[count:]
        return taken

    def _read_audio(self, audio: PcmReader) -> list[Samples]:
        if self.has_open_end:
            return [audio.push(self._take(len(self._held)))]
        data = self._take(self._owed)
        self._owed -= len(data)
        if self._owed:
            return [audio.push(data)]
        self._audio = None
        return [audio.push(data), audio.flush()]

    def _read_chunk(self) -> bool:
        """False if more must arrive first."""
        if self._awaits_padding:  # Some writers leave it out.
            self._held, self._awaits_padding = self._held.removeprefix(b"\0"), False
        if len(self._held) < 8:
            return False
        name, size = struct.unpack_from("<4sI", self._held)
        if name == b"data":
            self._begin_audio(size)
            return True
        if name == b"RIFF":
            size = len(b"WAVE")
        # Audio beyond the length that the header gave ends up here, and must not be lost quietly.
        if size > _LARGEST_CHUNK or not (name.isascii() and name.decode().isprintable()):
            raise ServerFailed(_DAMAGED)
        if len(self._held) < 8 + size:
            return False
        content = self._take(8 + size)[8:]
        self._awaits_padding = size % 2 == 1
        if name == b"RIFF":
            if content != b"WAVE":
                raise ServerFailed(_DAMAGED)
            self._format, self._awaits_audio = None, True
        elif name == b"fmt ":
            self._format = SampleFormat.of_chunk(content)
        return True

    def _begin_audio(self, size: int) -> None:
        if self._format is None:
            raise ServerFailed(_DAMAGED)
        self._take(8)
        self._audio, self._owed = PcmReader(self._format), size
        self.has_open_end = not 0 < size < _PLACEHOLDERS_FROM
        self._awaits_audio, self._awaits_padding = False, size % 2 == 1
