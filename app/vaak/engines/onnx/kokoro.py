"""Kokoro: one model, and a small file of style vectors a voice. It draws no noise."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from vaak.cards import Card
from vaak.core import Samples, Utterance, Voice
from vaak.engines.onnx.kokoro_phonemes import ESPEAK_VOICES, sentence_phonemes
from vaak.engines.onnx.session import RunSession, open_session
from vaak.errors import ModelUnavailable
from vaak.hub import Hub

STYLE_WIDTH = 256
_NAME = re.compile(rf"([{''.join(ESPEAK_VOICES)}])([fm])_[a-z0-9_]{{1,40}}")


class Kokoro:
    def __init__(self, card: Card, hub: Hub, voice_dir: Path) -> None:
        self._repository, self._hub, self._voice_dir = card.repository, hub, voice_dir
        self.load = lru_cache(64)(self._load)

    def find_voice(self, name: str) -> Voice | None:
        """Beyond the card's voices, any that the operator has put in the voice folder."""
        name = name.lower()
        if not (parts := _NAME.fullmatch(name)) or not (self._voice_dir / f"{name}.bin").is_file():
            return None
        language = ESPEAK_VOICES[parts[1]][:2]
        return Voice(name, name, language, "female" if parts[2] == "f" else "male", name)

    def fetch(self, speaker: str) -> Path:
        voice_file = self._voice_file(speaker)  # First, as the model is no use without it.
        self._fetch_model()
        return voice_file

    def _voice_file(self, speaker: str) -> Path:
        local = self._voice_dir / f"{speaker}.bin"
        try:
            return local if local.is_file() else self._file(f"voices/{speaker}.bin")
        except ModelUnavailable as error:
            raise ModelUnavailable(
                f"{str(error).removesuffix('.')}, or put {local.name} in VAAK_VOICE_DIR."
            ) from error

    def _file(self, name: str) -> Path:
        return self._hub.file(self._repository, name)

    def _fetch_model(self) -> tuple[Path, Path]:
        return self._file("onnx/model.onnx"), self._file("tokenizer.json")

    @cached_property
    def _model(self) -> tuple[Any, dict[str, int]]:
        model, tokenizer = self._fetch_model()
        return open_session(str(model)), json.loads(tokenizer.read_bytes())["model"]["vocab"]

    def _load(self, speaker: str) -> Samples:
        styles = np.fromfile(self.fetch(speaker), "<f4")
        if len(styles) % STYLE_WIDTH or len(styles) < 2 * STYLE_WIDTH:
            raise ModelUnavailable(f"{speaker}.bin is not a Kokoro voice file.")
        _ = self._model  # Now, and not while a listener waits for its first sentence.
        return styles.reshape(-1, STYLE_WIDTH)

    def sentences(self, utterance: Utterance, run: RunSession) -> Iterator[Samples]:
        voice = utterance.voice
        styles = self.load(voice.speaker)
        session, vocabulary = self._model
        for sentence in sentence_phonemes(utterance.text, str(voice.speaker), voice.language):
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
