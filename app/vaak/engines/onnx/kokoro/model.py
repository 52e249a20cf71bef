"""Kokoro: one model, and a small file of style vectors a voice. It draws no noise."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from vaak.cards import Card
from vaak.core import Remark, Samples, Utterance, Voice
from vaak.engines.acceleration import version_of
from vaak.engines.onnx.kokoro import blends
from vaak.engines.onnx.kokoro.network import Network, RewrittenNetwork, Sentence, open_network
from vaak.engines.onnx.kokoro.predictor import Predictor
from vaak.engines.onnx.kokoro.rehearsal import Manner, Rehearsals
from vaak.engines.onnx.session import MOST_PHONEMES, USUAL_SHARE, Runner, Stopped, in_runs
from vaak.engines.phonemes.kokoro import ESPEAK_VOICES, KokoroAccent
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.transcription import Transcription
from vaak.engines.phonemes.word_times import WordClock
from vaak.errors import BadInput, ModelUnavailable
from vaak.hub import Hub
from vaak.scheduling import is_pressing
from vaak.settings import Settings, usable_cores

STYLE_WIDTH = 256
FRAME_SECONDS = 0.025
# Its sound comes this much earlier than its durations say.
SOUND_LEADS = 0.075
# In seconds. A shorter sentence is the hardest to predict, and is soon made whole.
_SHORTEST_STREAMED = 2.0
_SHARE_IN_WINDOWS = 0.8
_MODEL = "onnx/model.onnx"
_NAME = re.compile(rf"([{''.join(ESPEAK_VOICES)}])([fm])_[a-z0-9_]{{1,40}}")


class Kokoro:
    def __init__(self, card: Card, settings: Settings) -> None:
        self._name, self._repository = card.name, card.source
        self._presets = {voice.id.lower(): voice for voice in card.presets()}
        self._hub = Hub(settings)
        self._phonemizer = Phonemizer(settings.vaak_stall_seconds)
        self._voice_dir = settings.vaak_voice_dir
        self._cache_dir = settings.vaak_cache_dir
        self.usable_share = USUAL_SHARE
        self.load = lru_cache(64)(self._load)

    def find_voice(self, name: str) -> Voice | None:
        """Beyond the card's voices: blends, and any that have been put in the voice folder."""
        parts = blends.parts_of(name)
        if not parts or parts[0][0] == name.lower():
            return self._in_folder(name.lower())
        voices = [self._presets.get(each) or self._in_folder(each) for each, _ in parts]
        if not any(voices):
            return None
        found = []
        for voice, (each, weight) in zip(voices, parts, strict=True):
            if voice is None:
                message = f"voice: {self._name} has no voice {each!r} to blend."
                raise BadInput(message, param="voice", code="voice_not_found")
            found += [(voice, weight)] if weight else []
        speaker = blends.name_of([(str(voice.speaker), weight) for voice, weight in found])
        # The first gives the language and the accent.
        heaviest = max(found, key=lambda part: part[1])[0]
        written = "".join(name.lower().split())
        return replace(
            found[0][0],
            id=written,
            name=written,
            speaker=speaker,
            gender=heaviest.gender,
            loudness=None,
        )

    def _in_folder(self, name: str) -> Voice | None:
        if not (parts := _NAME.fullmatch(name)) or not (self._voice_dir / f"{name}.bin").is_file():
            return None
        language = ESPEAK_VOICES[parts[1]][:2]
        return Voice(name, name, language, "female" if parts[2] == "f" else "male", name)

    def fetch(self, speaker: str) -> list[tuple[Path, float]]:
        parts = blends.parts_of(speaker) or [(speaker, 1.0)]
        # First, as the model is no use without them.
        files = [(self._voice_file(each), weight) for each, weight in parts]
        self.fetch_model()
        return files

    def _voice_file(self, speaker: str) -> Path:
        if (local := self._voice_dir / f"{speaker}.bin").is_file():
            return self._hub.checked(local)
        try:
            return self._file(f"voices/{speaker}.bin")
        except ModelUnavailable as error:
            raise ModelUnavailable(
                f"{str(error).removesuffix('.')}, or put {local.name} in VAAK_VOICE_DIR."
            ) from error

    def version(self, speaker: str) -> str:
        names = [f"{each}.bin" for each, _ in blends.parts_of(speaker) or [(speaker, 1.0)]]
        voices = [
            self._hub.version(str(self._voice_dir), name)
            or self._hub.version(self._repository, f"voices/{name}")
            for name in names
        ]
        return " ".join(filter(None, [self._hub.version(self._repository, _MODEL), *voices]))

    def _file(self, name: str) -> Path:
        return self._hub.file(self._repository, name)

    def fetch_model(self) -> tuple[Path, Path]:
        return self._file(_MODEL), self._file("tokenizer.json")

    @cached_property
    def _network(self) -> Network:
        return open_network(self.fetch_model()[0], self._cache_dir, usable_cores())

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return dict(json.loads(self._file("tokenizer.json").read_bytes())["model"]["vocab"])

    @cached_property
    def _rehearsals(self) -> Rehearsals:
        return Rehearsals(self._cache_dir / "predictors", version_of(self.fetch_model()[0]))

    def _load(self, speaker: str) -> Samples:
        styles = self.styles(speaker)
        self._phonemizer.start()
        _ = self._network  # Now, and not while a listener waits for its first sentence.
        self._predictor(speaker, styles, 0)
        return styles

    def _predictor(self, speaker: str, styles: Samples, pitch: float) -> Predictor | None:
        digest = hashlib.sha256(styles[::16].tobytes()).hexdigest()
        if not isinstance(self._network, RewrittenNetwork):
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
        network, run = self._network, Runner(may_go_on)

        def decode(manner: Manner, language: str, text: str) -> Sentence:
            assert isinstance(network, RewrittenNetwork)
            run.raise_if_stopped()
            voice = Voice(manner.speaker, manner.speaker, language, speaker=manner.speaker)
            phonemes = self.transcribe(Utterance(text, voice)).shown
            return network.sentence(self._inputs(phonemes, manner.speaker), run, manner.semitones)

        with suppress(Stopped):
            self._rehearsals.rehearse(decode)

    def styles(self, speaker: str) -> Samples:
        parts, total = [], 0.0
        for path, weight in self.fetch(speaker):
            parts.append(np.fromfile(path, "<f4").reshape(-1, STYLE_WIDTH) * weight)
            total += weight
        blended: Samples = np.sum([each[: min(map(len, parts))] for each in parts], axis=0) / total
        return blended

    def transcribe(self, utterance: Utterance) -> Transcription:
        return self._phonemizer.transcribe(self._accent(utterance.voice), utterance)

    def pieces(self, utterance: Utterance, run: Runner) -> Iterator[Samples]:
        speaker, progress = str(utterance.voice.speaker), utterance.progress
        styles, network = self.load(speaker), self._network
        # The voice file has a style for each length, and so sets the longest.
        parts = in_runs(self.transcribe(utterance).sentences, min(MOST_PHONEMES, len(styles) - 1))
        runs = list(filter(None, ("".join(part).strip() for part in parts)))
        clock = WordClock(
            utterance, runs, self._phonemizer.running(self._accent(utterance.voice).sentences)
        )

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
            if utterance.pitch:
                cause = "Kokoro changes its pitch only where there is a C++ compiler"
                progress.remarks.append(Remark("unsupported_option", "ignored", cause))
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

    def _accent(self, voice: Voice) -> KokoroAccent:
        return KokoroAccent(str(voice.speaker), voice.language, frozenset(self._vocabulary))

    def _inputs(self, phonemes: str, speaker: str) -> dict[str, Any]:
        return model_inputs([self._vocabulary[each] for each in phonemes], self.load(speaker))

    def close(self) -> None:
        self._phonemizer.close()


def model_inputs(ids: list[int], styles: Samples) -> dict[str, Any]:
    return {
        "input_ids": np.array([[0, *ids, 0]], np.int64),
        "style": styles[len(ids)][None],
        "speed": np.ones(1, np.float32),
    }
