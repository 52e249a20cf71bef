"""From text to Kokoro's phonemes. It needs no weights, so a preview uses it too."""

from __future__ import annotations

import json
from functools import cached_property

from vaak.core import Utterance, Voice
from vaak.engines.backend import ShownPhonemes
from vaak.engines.onnx.kokoro.files import KokoroFiles
from vaak.engines.phonemes.kokoro import KokoroAccent
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.showing import shown
from vaak.engines.phonemes.transcription import Transcription


class KokoroFrontEnd:
    def __init__(self, files: KokoroFiles, stall_seconds: float) -> None:
        self.phonemizer = Phonemizer(stall_seconds)
        self._files = files

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return dict(json.loads(self._files.tokenizer().read_bytes())["model"]["vocab"])

    def transcribe(self, utterance: Utterance) -> Transcription:
        return self.phonemizer.transcribe(self.accent(utterance.voice), utterance)

    def shown(self, utterance: Utterance) -> ShownPhonemes:
        return shown(self.transcribe(utterance), self.accent(utterance.voice))

    def accent(self, voice: Voice) -> KokoroAccent:
        return KokoroAccent(str(voice.speaker), voice.language, frozenset(self.vocabulary))
