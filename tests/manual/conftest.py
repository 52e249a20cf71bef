"""A folder with the files that the examples name, and a Vaak whose engine plays tones."""

import shutil
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

from tests.cli.conftest import card, run  # noqa: F401
from tests.support import ROOT, books
from tests.support.fakes import ToneEngine, backends_over
from tests.support.signals import recording, tone
from vaak.asr.transcriber import Transcriber
from vaak.asr.transcript import Transcript, TranscriptSegment
from vaak.core import SAMPLE_RATE
from vaak.models.backends import BACKENDS

LOWEST_PITCH, PITCH_STEP = 200, 20


class Desk:
    """Each text is said at a pitch of its own, from which `hear` tells its words."""

    def __init__(self, command, serve, monkeypatch):
        self.vaak, self.serve, self.monkeypatch = command, serve, monkeypatch
        self.engine = ToneEngine(self._play)

    def _play(self, utterance):
        return [tone(1, LOWEST_PITCH + PITCH_STEP * self.engine.texts.index(utterance.text))]

    async def hear(self, samples, language):
        pitch = np.abs(np.fft.rfft(samples, SAMPLE_RATE)).argmax()
        text = self.engine.texts[round((pitch - LOWEST_PITCH) / PITCH_STEP)]
        return Transcript(language, 1, [TranscriptSegment(text, 0, 1)])

    @cached_property
    def server(self):
        return self.serve(self.engine)


def write_files():
    chapters = {f"Part {n}": f"The ferry made crossing number {n}." for n in range(1, 10)}
    Path("book.epub").write_bytes(books.epub(chapters))
    Path("book.pdf").write_bytes(books.pdf())
    Path("book.md").write_text("\n\n".join(f"# {a}\n{b}" for a, b in chapters.items()))
    Path("film.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nनाव सुबह निकली।\n")
    Path("asha.m4a").write_bytes(recording(tone(2)))
    Path("key.txt").write_text("new\n")
    shutil.copy(ROOT / ".env.example", ".")
    shutil.copytree(ROOT / "docker", "docker")


@pytest.fixture
def desk(run, serve, card, monkeypatch):  # noqa: F811
    desk = Desk(run, serve, monkeypatch)
    write_files()
    monkeypatch.setenv("VAAK_MODEL", "svara")
    monkeypatch.setenv("SNAC_MODEL", str(card.with_name("weights")))
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")  # For ffplay.
    monkeypatch.setattr(Transcriber, "hear", desk.hear)
    for name, backend in backends_over(desk.engine).items():
        monkeypatch.setitem(BACKENDS, name, backend)
    return desk
