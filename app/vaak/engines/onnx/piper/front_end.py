"""From text to a Piper voice's phonemes. It needs no weights, so a preview uses it too."""

from __future__ import annotations

import json
from functools import lru_cache

from piper import PiperConfig

from vaak.core import Utterance, Voice
from vaak.engines.backend import ShownPhonemes
from vaak.engines.onnx.piper.files import PiperFiles, stem_of
from vaak.engines.phonemes.espeak import Alphabet
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.piper import PiperAccent
from vaak.engines.phonemes.showing import shown
from vaak.engines.phonemes.transcription import Transcription

_KEPT_CONFIGS = 12


class PiperFrontEnd:
    def __init__(self, files: PiperFiles, stall_seconds: float) -> None:
        self.phonemizer = Phonemizer(stall_seconds)
        self._files = files
        self._config = lru_cache(_KEPT_CONFIGS)(self._read_config)

    def transcribe(self, utterance: Utterance) -> Transcription:
        return self.phonemizer.transcribe(self.accent(utterance.voice), utterance)

    def shown(self, utterance: Utterance) -> ShownPhonemes:
        return shown(self.transcribe(utterance), self.accent(utterance.voice))

    def accent(self, voice: Voice) -> PiperAccent:
        config = self._config(stem_of(str(voice.speaker)))
        return PiperAccent(Alphabet.of(config), frozenset(config.phoneme_id_map))

    def fresh_config(self, speaker: str) -> PiperConfig:
        """For a model that has just been fetched: a preview may have read another commit's."""
        self._config.cache_clear()
        return self._config(stem_of(speaker))

    def _read_config(self, stem: str) -> PiperConfig:
        return PiperConfig.from_dict(json.loads(self._files.config(stem).read_bytes()))
