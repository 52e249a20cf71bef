"""What a file says of itself: its title, author, chapters and cover."""

from __future__ import annotations

import io
import logging
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer

from vaak.core import TimedText

log = logging.getLogger(__name__)

_WITH_CHAPTERS_AND_COVER = ("mp3", "mp4")
_PICTURES = {b"\xff\xd8\xff": "jpeg_pipe", b"\x89PNG": "png_pipe"}


@dataclass(frozen=True)
class Tags:
    title: str
    album: str
    author: str | None = None
    track: str | None = None
    cover: bytes | None = None
    chapters: tuple[TimedText, ...] = ()


def start_with_tags(container: OutputContainer, tags: Tags) -> None:
    """Writes the header. A format takes as much as it has room for."""
    texts = {"title": tags.title, "album": tags.album, "artist": tags.author, "track": tags.track}
    container.metadata.update({key: text for key, text in texts.items() if text})
    if container.format.name not in _WITH_CHAPTERS_AND_COVER:
        container.start_encoding()
        return
    container.set_chapters(
        [
            {
                "id": number,
                "start": round(1000 * each.start),
                "end": round(1000 * each.end),
                "time_base": Fraction(1, 1000),
                "metadata": {"title": each.text},
            }
            for number, each in enumerate(tags.chapters)
        ]
    )
    cover = _add_cover(container, tags.cover) if tags.cover else None
    container.start_encoding()
    if cover:
        container.mux(cover)


def _add_cover(container: OutputContainer, picture: bytes) -> av.Packet[Any] | None:
    kind = next((kind for mark, kind in _PICTURES.items() if picture.startswith(mark)), None)
    if kind:
        with suppress(av.FFmpegError), av.open(io.BytesIO(picture), "r", kind) as source:
            if source.streams.video[0].width:
                stream = container.add_stream_from_template(source.streams.video[0])
                stream.disposition = av.stream.Disposition.attached_pic
                packet = av.Packet(picture)
                packet.stream, packet.time_base = stream, Fraction(1, 1000)
                packet.pts = packet.dts = 0
                return packet
    log.warning("The cover is left out, as it is not a JPEG or PNG picture that can be read")
    return None
