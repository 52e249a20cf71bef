"""Kokoro: one model, and a small file of style vectors a voice. It draws no noise."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from piper import PhonemeType, PiperConfig, PiperVoice

from vaak.cards import Card
from vaak.core import SAMPLE_RATE, Samples, Utterance, Voice
from vaak.engines.onnx.session import RunSession, open_session, phonemes
from vaak.errors import ModelUnavailable
from vaak.hub import Hub

STYLE_WIDTH = 256
# A voice's name begins with a letter for its language, and one for its gender.
_ESPEAK_VOICES = {
    "a": "en-us",
    "b": "en-gb-x-rp",
    "h": "hi",
    "e": "es",
    "f": "fr",
    "i": "it",
    "p": "pt-br",
}
_NAME = re.compile(rf"([{''.join(_ESPEAK_VOICES)}])([fm])_[a-z0-9_]{{1,40}}")


class Kokoro:
    def __init__(self, card: Card, hub: Hub, voice_dir: Path) -> None:
        self._repository, self._hub, self._voice_dir = card.repository, hub, voice_dir
        self.load = lru_cache(64)(self._load)

    def find_voice(self, name: str) -> Voice | None:
        """Beyond the card's voices, any that the operator has put in the voice folder."""
        name = name.lower()
        if not (parts := _NAME.fullmatch(name)) or not (self._voice_dir / f"{name}.bin").is_file():
            return None
        language = _ESPEAK_VOICES[parts[1]][:2]
        return Voice(name, name, language, "female" if parts[2] == "f" else "male", name)

    def fetch(self, speaker: str) -> Path:
        self._fetch_model()
        local = self._voice_dir / f"{speaker}.bin"
        try:
            return local if local.is_file() else self._file(f"voices/{speaker}.bin")
        except ModelUnavailable as error:
            raise ModelUnavailable(f"{error} Or put {local.name} in VAAK_VOICE_DIR.") from error

    def _file(self, name: str) -> Path:
        return self._hub.file(self._repository, name)

    def _fetch_model(self) -> tuple[Path, Path]:
        return self._file("onnx/model.onnx"), self._file("tokenizer.json")

    @cached_property
    def _model(self) -> tuple[Any, dict[str, int]]:
        model, tokenizer = self._fetch_model()
        return open_session(str(model)), json.loads(tokenizer.read_bytes())["model"]["vocab"]

    def _load(self, speaker: str) -> tuple[Samples, PiperVoice]:
        styles = np.fromfile(self.fetch(speaker), "<f4")
        if len(styles) % STYLE_WIDTH or len(styles) < 2 * STYLE_WIDTH:
            raise ModelUnavailable(f"{speaker}.bin is not a Kokoro voice file.")
        # Piper's wrapper holds the one lock on espeak-ng, so the phonemes come through it.
        language = _ESPEAK_VOICES.get(speaker[0], "en-us")
        config = PiperConfig(0, 1, SAMPLE_RATE, language, {}, PhonemeType.ESPEAK)
        return styles.reshape(-1, STYLE_WIDTH), PiperVoice(self._model[0], config)

    def sentences(self, utterance: Utterance, run: RunSession) -> Iterator[Samples]:
        styles, speller = self.load(utterance.voice.speaker)
        session, vocabulary = self._model
        for sentence in phonemes(speller, utterance.text):
            known = "".join(phoneme for phoneme in sentence if phoneme in vocabulary)
            # The voice file has a style for each length, and so sets the longest.
            most = len(styles) - 1
            for part in re.findall(rf"\S.{{0,{most - 1}}}(?= |$)|\S{{{most}}}", known):
                ids = [vocabulary[phoneme] for phoneme in part]
                utterance.progress.prompt_tokens += len(ids)
                inputs = {
                    "input_ids": np.array([[0, *ids, 0]], np.int64),
                    "style": styles[len(ids)][None],
                    "speed": np.ones(1, np.float32),
                }
                yield run(session, inputs).clip(-1, 1)
