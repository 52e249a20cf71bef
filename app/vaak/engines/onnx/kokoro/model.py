"""Kokoro: one model, and a small file of style vectors a voice. It draws no noise."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from vaak.cards import Card
from vaak.core import SAMPLE_RATE, Samples, Utterance, Voice
from vaak.engines.onnx.kokoro.network import Network, open_network
from vaak.engines.onnx.session import MOST_PHONEMES, Runner, in_runs
from vaak.engines.phonemes.kokoro import ESPEAK_VOICES, sentence_phonemes
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.word_times import WordClock
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings, usable_cores

STYLE_WIDTH = 256
FRAME_SECONDS = 0.025
# Its sound comes this much earlier than its durations say.
SOUND_LEADS = 0.075
_NAME = re.compile(rf"([{''.join(ESPEAK_VOICES)}])([fm])_[a-z0-9_]{{1,40}}")


class Kokoro:
    def __init__(self, card: Card, settings: Settings) -> None:
        self._repository = card.repository
        self._hub = Hub(settings)
        self._phonemizer = Phonemizer(settings.vaak_stall_seconds)
        self._voice_dir = settings.vaak_voice_dir
        self._cache_dir = settings.vaak_cache_dir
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
        self.fetch_model()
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

    def fetch_model(self) -> tuple[Path, Path]:
        return self._file("onnx/model.onnx"), self._file("tokenizer.json")

    @cached_property
    def _model(self) -> tuple[Network, dict[str, int]]:
        model, tokenizer = self.fetch_model()
        network = open_network(model, self._cache_dir, usable_cores())
        return network, json.loads(tokenizer.read_bytes())["model"]["vocab"]

    def _load(self, speaker: str) -> Samples:
        styles = self.styles(speaker)
        self._phonemizer.start()
        _ = self._model  # Now, and not while a listener waits for its first sentence.
        return styles

    def styles(self, speaker: str) -> Samples:
        styles = np.fromfile(self.fetch(speaker), "<f4")
        if len(styles) % STYLE_WIDTH or len(styles) < 2 * STYLE_WIDTH:
            raise ModelUnavailable(f"{speaker}.bin is not a Kokoro voice file.")
        return styles.reshape(-1, STYLE_WIDTH)

    def pieces(self, utterance: Utterance, run: Runner) -> Iterator[Samples]:
        voice = utterance.voice
        styles = self.load(voice.speaker)
        network, vocabulary = self._model
        phonemize = self._phonemizer.running(
            partial(sentence_phonemes, speaker=str(voice.speaker), language=voice.language)
        )
        known = ([p for p in each if p in vocabulary] for each in phonemize(utterance.text))
        # The voice file has a style for each length, and so sets the longest.
        parts = in_runs(known, min(MOST_PHONEMES, len(styles) - 1))
        runs = list(filter(None, ("".join(part).strip() for part in parts)))
        clock = WordClock(utterance, runs, phonemize)
        for phonemes in runs:
            ids = [vocabulary[each] for each in phonemes]
            utterance.progress.prompt_tokens += len(ids)
            samples, *durations = (
                each.reshape(-1) for each in network(model_inputs(ids, styles), run)
            )
            if durations:
                seconds = durations[0] * FRAME_SECONDS
                clock.add_run(seconds[0] - SOUND_LEADS, seconds[1:-1], len(samples) / SAMPLE_RATE)
            yield samples

    def close(self) -> None:
        self._phonemizer.close()


def model_inputs(ids: list[int], styles: Samples) -> dict[str, Any]:
    return {
        "input_ids": np.array([[0, *ids, 0]], np.int64),
        "style": styles[len(ids)][None],
        "speed": np.ones(1, np.float32),
    }
