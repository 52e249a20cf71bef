"""A successful reply as samples. Its bytes decide what it is, since servers mislabel them."""

from __future__ import annotations

import codecs
import re

import httpx

from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples, Stage
from vaak.engines.speech_server.failures import ServerFailed
from vaak.engines.speech_server.wav import PcmReader, SampleFormat, WavReader

LONGEST_SECONDS = 300
_FEWEST_SAMPLES = SAMPLE_RATE // 100
_SNIFFED_BYTES = 64
_COMPRESSED_START = re.compile(rb"ID3|OggS|fLaC|\x1aE\xdf\xa3|....ftyp", re.DOTALL)
_COMPRESSED_TYPE = re.compile(r"mpeg|mp3|mp4|ogg|opus|flac|aac|webm")
_TEXT_TYPE = re.compile(r"^text/|json|xml")
_NO_AUDIO = "sent no audio"


class ReplyReader(Stage[bytes, Samples]):
    """Raises `ServerFailed` for anything that is not whole audio at a known rate."""

    def __init__(self, headers: httpx.Headers, pcm_rate: int | None) -> None:
        self._headers, self._pcm_rate = headers, pcm_rate
        self._head = b""
        self._reader: WavReader | PcmReader | None = None
        self._length = 0

    def push(self, piece: bytes) -> Samples:
        if self._reader is None:
            self._head += piece
            if len(self._head) < _SNIFFED_BYTES:
                return silence(0)
            self._reader, piece = self._choose(), self._head
        samples = self._reader.push(piece)
        if not self._tells_its_end(self._reader):
            raise ServerFailed(
                "gives its audio no length and does not send it in chunks, "
                "so a reply that is cut short could not be told from a whole one"
            )
        return self._counted(samples)

    def flush(self) -> Samples:
        if self._reader is None:
            if self._head:
                self._choose()  # It may have a better name for what came.
            raise ServerFailed(_NO_AUDIO)
        samples = self._counted(self._reader.flush())
        if self._length < _FEWEST_SAMPLES:
            raise ServerFailed(_NO_AUDIO)
        return samples

    def _counted(self, samples: Samples) -> Samples:
        self._length += len(samples)
        if self._length > LONGEST_SECONDS * SAMPLE_RATE:
            raise ServerFailed(f"sent over {LONGEST_SECONDS} seconds of audio for one segment")
        return samples

    def _tells_its_end(self, reader: WavReader | PcmReader) -> bool:
        if "content-length" in self._headers or "transfer-encoding" in self._headers:
            return True
        return isinstance(reader, WavReader) and not reader.has_open_end

    def _choose(self) -> WavReader | PcmReader:
        head, media_type = self._head[:_SNIFFED_BYTES], self._headers.get("content-type", "")
        if head.startswith(b"RIFF"):
            return WavReader()
        if _is_text(head) or _TEXT_TYPE.search(media_type.lower()):
            raise ServerFailed("answered with text, such as JSON or a web page, and not with audio")
        if _COMPRESSED_START.match(head) or _COMPRESSED_TYPE.search(media_type.lower()):
            raise ServerFailed("sent compressed audio, which is not the format that was asked for")
        if self._pcm_rate is None:
            raise ServerFailed("sent no WAV header. If it sends bare samples, set pcm_rate")
        rate = self._stated("x-sample-rate", "rate") or self._pcm_rate
        return PcmReader(SampleFormat(rate, self._stated("x-channels", "channels") or 1))

    def _stated(self, header: str, parameter: str) -> int | None:
        """What the server says of its bare samples, in a header or in their media type."""
        found = re.fullmatch(r"([0-9]{1,7})", self._headers.get(header, "")) or re.search(
            rf";\s*{parameter}=([0-9]{{1,7}})", self._headers.get("content-type", "")
        )
        return int(found[1]) if found else None


def _is_text(head: bytes) -> bool:
    """Speech starts quietly, and quiet samples have a high byte of 0 or 255, as no text does."""
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(head)
    except UnicodeDecodeError:
        return False
    return "".join(text.split()).isprintable()
