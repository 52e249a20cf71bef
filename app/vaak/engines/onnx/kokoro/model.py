"""Kokoro: one model, and a small file of style vectors a voice. It draws no noise."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from vaak.cards import Card
from vaak.core import Samples, Utterance, Voice
from vaak.engines.acceleration import version_of
from vaak.engines.onnx.kokoro.network import Network, RewrittenNetwork, Sentence, open_network
from vaak.engines.onnx.kokoro.predictor import Predictor
from vaak.engines.onnx.kokoro.rehearsal import Manner, Rehearsals
from vaak.engines.onnx.session import MOST_PHONEMES, USUAL_SHARE, Runner, Stopped, in_runs
from vaak.engines.phonemes.kokoro import ESPEAK_VOICES, sentence_phonemes
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.word_times import WordClock
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.scheduling import is_pressing
from vaak.settings import Settings, usable_cores

STYLE_WIDTH = 256
FRAME_SECONDS = 0.025
# Its sound comes this much earlier than its durations say.
SOUND_LEADS = 0.075
# In seconds. A shorter sentence is the hardest to predict, and is soon made whole.
_SHORTEST_STREAMED = 1.5
_SHARE_IN_WINDOWS = 0.8
_NAME = re.compile(rf"([{''.join(ESPEAK_VOICES)}])([fm])_[a-z0-9_]{{1,40}}")


class Kokoro:
    def __init__(self, card: Card, settings: Settings) -> None:
        self._repository = card.repository
        self._hub = Hub(settings)
        self._phonemizer = Phonemizer(settings.vaak_stall_seconds)
        self._voice_dir = settings.vaak_voice_dir
        self._cache_dir = settings.vaak_cache_dir
        self.usable_share = USUAL_SHARE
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

    @cached_property
    def _rehearsals(self) -> Rehearsals:
        return Rehearsals(self._cache_dir / "predictors", version_of(self.fetch_model()[0]))

    def _load(self, speaker: str) -> Samples:
        styles = self.styles(speaker)
        self._phonemizer.start()
        _ = self._model  # Now, and not while a listener waits for its first sentence.
        self._predictor(speaker, styles, 0)
        return styles

    def _predictor(self, speaker: str, styles: Samples, pitch: float) -> Predictor | None:
        digest = hashlib.sha256(styles[::16].tobytes()).hexdigest()
        if not isinstance(self._model[0], RewrittenNetwork):
            return None
        predictor = self._rehearsals.find(Manner(speaker, digest, round(pitch)))
        if predictor:
            self.usable_share = _SHARE_IN_WINDOWS
        return predictor

    def streams(self, speaker: str, pitch: float) -> bool:
        """Whether a speaker that has been loaded gives audio before its sentence is made."""
        return self._rehearsals.has(speaker, round(pitch))

    def rehearse(self, may_go_on: Callable[[], bool]) -> None:
        """The speakers that have been loaded, and do not yet stream."""
        network, run = self._model[0], Runner(may_go_on)

        def decode(manner: Manner, language: str, text: str) -> Sentence:
            assert isinstance(network, RewrittenNetwork)
            run.raise_if_stopped()
            phonemes = " ".join(self._phonemize(manner.speaker, language)(text))
            return network.sentence(self._inputs(phonemes, manner.speaker), run, manner.semitones)

        with suppress(Stopped):
            self._rehearsals.rehearse(decode)

    def styles(self, speaker: str) -> Samples:
        styles = np.fromfile(self.fetch(speaker), "<f4")
        if len(styles) % STYLE_WIDTH or len(styles) < 2 * STYLE_WIDTH:
            raise ModelUnavailable(f"{speaker}.bin is not a Kokoro voice file.")
        return styles.reshape(-1, STYLE_WIDTH)

    def pieces(self, utterance: Utterance, run: Runner) -> Iterator[Samples]:
        speaker, progress = str(utterance.voice.speaker), utterance.progress
        styles, (network, vocabulary) = self.load(speaker), self._model
        phonemize = self._phonemize(speaker, utterance.voice.language)
        known = ([p for p in each if p in vocabulary] for each in phonemize(utterance.text))
        # The voice file has a style for each length, and so sets the longest.
        parts = in_runs(known, min(MOST_PHONEMES, len(styles) - 1))
        runs = list(filter(None, ("".join(part).strip() for part in parts)))
        clock = WordClock(utterance, runs, phonemize)

        def tell_times(durations: Samples) -> None:
            seconds = durations * FRAME_SECONDS
            clock.add_run(seconds[0] - SOUND_LEADS, seconds[1:-1], float(seconds.sum()))

        for phonemes in runs:
            inputs = self._inputs(phonemes, speaker)
            progress.prompt_tokens += len(phonemes)
            if isinstance(network, RewrittenNetwork):
                sentence = network.sentence(inputs, run, utterance.pitch)
                tell_times(sentence.durations)
                yield from self._generate(sentence, utterance)
                continue
            samples, *durations = network.speak(inputs, run)
            if durations:
                tell_times(durations[0])
            yield samples

    def _generate(self, sentence: Sentence, utterance: Utterance) -> Iterator[Samples]:
        speaker, seconds = str(utterance.voice.speaker), sentence.durations.sum() * FRAME_SECONDS
        predictor = self._predictor(speaker, self.load(speaker), utterance.pitch)
        is_hurried = seconds >= _SHORTEST_STREAMED and is_pressing(utterance.due(), seconds)
        if is_hurried and predictor and (statistics := predictor.predict(sentence)):
            utterance.progress.approximate = True
            yield from sentence.windows(statistics)
        else:
            yield sentence.whole()[0]

    def _phonemize(self, speaker: str, language: str) -> Callable[[str], list[str]]:
        phonemes = partial(sentence_phonemes, speaker=speaker, language=language)
        return self._phonemizer.running(phonemes)

    def _inputs(self, phonemes: str, speaker: str) -> dict[str, Any]:
        vocabulary = self._model[1]
        return model_inputs(
            [vocabulary[p] for p in phonemes if p in vocabulary], self.load(speaker)
        )

    def close(self) -> None:
        self._phonemizer.close()


def model_inputs(ids: list[int], styles: Samples) -> dict[str, Any]:
    return {
        "input_ids": np.array([[0, *ids, 0]], np.int64),
        "style": styles[len(ids)][None],
        "speed": np.ones(1, np.float32),
    }
