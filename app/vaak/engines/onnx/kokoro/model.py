"""Kokoro: one model, and a small file of style vectors a voice. It draws no noise."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from vaak.core import Remark, Samples, Utterance, Voice
from vaak.engines.blocking.model import MOST_PHONEMES, BlockingModel, StopSignal, in_runs
from vaak.engines.onnx.kokoro.files import KokoroFiles
from vaak.engines.onnx.kokoro.front_end import KokoroFrontEnd
from vaak.engines.onnx.kokoro.network import Network, RewrittenNetwork, open_network
from vaak.engines.onnx.kokoro.predictor import Predictor
from vaak.engines.onnx.kokoro.sentence import Sentence
from vaak.engines.onnx.session import Runner
from vaak.engines.phonemes.word_times import WordClock
from vaak.files import asset
from vaak.scheduling import is_pressing
from vaak.settings import usable_cores

STYLE_WIDTH = 256
FRAME_SECONDS = 0.025
# Its sound comes this much earlier than its durations say.
SOUND_LEADS = 0.075
# In seconds. A shorter sentence is the hardest to predict, and is soon made whole.
_SHORTEST_STREAMED = 2.0
_SHARE_IN_WINDOWS = 0.8


class Kokoro(BlockingModel):
    def __init__(self, files: KokoroFiles, front_end: KokoroFrontEnd, cache_dir: Path) -> None:
        self._files = files
        self._front_end = front_end
        self._cache_dir = cache_dir
        self._loaded_styles = lru_cache(64)(self._load)
        self._unpredictable: set[str] = set()

    @cached_property
    def _network(self) -> Network:
        return open_network(self._files.model(), self._cache_dir, usable_cores())

    @cached_property
    def _predictor(self) -> Predictor | None:
        predictor, network = Predictor(asset("kokoro-predictor.npz")), self._network
        if isinstance(network, RewrittenNetwork) and predictor.knows_model(network.fingerprint):
            self.usable_share = _SHARE_IN_WINDOWS
            return predictor
        return None

    def load(self, speaker: str) -> Samples:
        return self._loaded_styles(speaker)

    def _load(self, speaker: str) -> Samples:
        styles = self.styles(speaker)
        self._front_end.phonemizer.start()
        predictor = self._predictor  # Now, and not while a listener waits for its first sentence.
        if predictor and predictor.knows_voice(styles):
            self._unpredictable.discard(speaker)
        else:
            self._unpredictable.add(speaker)
        return styles

    def streams_sentences(self, voice: Voice) -> bool:
        return voice.speaker not in self._unpredictable

    def styles(self, speaker: str) -> Samples:
        parts, total = [], 0.0
        for path, weight in self._files.fetch(speaker):
            parts.append(np.fromfile(path, "<f4").reshape(-1, STYLE_WIDTH) * weight)
            total += weight
        blended: Samples = np.sum([each[: min(map(len, parts))] for each in parts], axis=0) / total
        return blended

    def pieces(self, utterance: Utterance, stop: StopSignal) -> Iterator[Samples]:
        run, front_end = Runner(), self._front_end
        stop.when_set(run.stop)
        speaker, progress = str(utterance.voice.speaker), utterance.progress
        styles, network = self.load(speaker), self._network
        # The voice file has a style for each length, and so sets the longest.
        longest = min(MOST_PHONEMES, len(styles) - 1)
        transcription = front_end.transcribe(utterance)
        parts = in_runs(transcription.sentences, longest)
        runs = list(filter(None, ("".join(part).strip() for part in parts)))
        clock = WordClock(utterance, transcription.owners)

        def tell_times(phonemes: str, durations: Samples) -> None:
            seconds = durations * FRAME_SECONDS
            clock.add_run(phonemes, seconds[0] - SOUND_LEADS, seconds[1:-1], float(seconds.sum()))

        for phonemes in runs:
            inputs = self._inputs(phonemes, speaker)
            progress.prompt_tokens += len(phonemes)
            if isinstance(network, RewrittenNetwork):
                sentence = network.sentence(inputs, run, utterance.pitch)
                tell_times(phonemes, sentence.prosody.durations)
                yield from self._generate(sentence, utterance)
                continue
            if utterance.pitch:
                cause = "Kokoro changes its pitch only where there is a C++ compiler"
                progress.remarks.append(Remark("unsupported_option", "ignored", cause))
            samples, *durations = network.speak(inputs, run)
            if durations:
                tell_times(phonemes, durations[0])
            yield samples

    def _generate(self, sentence: Sentence, utterance: Utterance) -> Iterator[Samples]:
        seconds = sentence.prosody.durations.sum() * FRAME_SECONDS
        is_hurried = seconds >= _SHORTEST_STREAMED and is_pressing(utterance.due(), seconds)
        predictor = self._predictor if self.streams_sentences(utterance.voice) else None
        if is_hurried and predictor and (statistics := predictor.predict(sentence.prosody)):
            utterance.progress.approximate = True
            yield from sentence.windows(statistics)
        else:
            yield sentence.whole()[0]

    def _inputs(self, phonemes: str, speaker: str) -> dict[str, Any]:
        vocabulary = self._front_end.vocabulary
        return model_inputs([vocabulary[each] for each in phonemes], self.load(speaker))

    def close(self) -> None:
        self._front_end.phonemizer.close()
        self._loaded_styles.cache_clear()
        for opened in ("_network", "_predictor"):
            vars(self).pop(opened, None)


def model_inputs(ids: list[int], styles: Samples) -> dict[str, Any]:
    return {
        "input_ids": np.array([[0, *ids, 0]], np.int64),
        "style": styles[len(ids)][None],
        "speed": np.ones(1, np.float32),
    }
