"""Piper: one small model a voice, each downloaded on first use."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from piper import PiperConfig, PiperVoice

from vaak.audio.filters import resampler
from vaak.audio.pcm import silence
from vaak.cards import Card
from vaak.core import SAMPLE_RATE, Samples, Utterance, Voice
from vaak.engines.onnx.piper import pauses
from vaak.engines.onnx.piper.graph import NOISE_LENGTH
from vaak.engines.onnx.piper.network import PiperGraph
from vaak.engines.onnx.session import MOST_PHONEMES, USUAL_SHARE, Runner, in_runs
from vaak.engines.phonemes.espeak import Alphabet
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.piper import PiperAccent
from vaak.engines.phonemes.transcription import Transcription
from vaak.engines.phonemes.word_times import WordClock
from vaak.errors import BadInput
from vaak.hub import Hub
from vaak.settings import Settings

_NAME = re.compile(r"([a-z]{2,3})_([A-Z]{2})-([\w.-]+)-(x_low|low|medium|high)", re.IGNORECASE)
LOADED_VOICES = 12


class Piper:
    usable_share = USUAL_SHARE

    def __init__(self, card: Card, settings: Settings) -> None:
        self._repository, self._hub = card.source, Hub(settings)
        self._phonemizer = Phonemizer(settings.vaak_stall_seconds)
        self._cache_dir = settings.vaak_cache_dir
        self._config = lru_cache(LOADED_VOICES)(self._read_config)
        self._open = lru_cache(LOADED_VOICES)(self._open_voice)

    def find_voice(self, name: str) -> Voice | None:
        """A voice of the catalogue, and after a # one of its speakers, by name or number."""
        wanted, mark, speaker = name.partition("#")
        if not _NAME.fullmatch(wanted):
            return None
        catalogue = json.loads(self._hub.file(self._repository, "voices.json").read_bytes())
        for key, entry in catalogue.items():
            if key.casefold() == wanted.casefold():
                if mark:
                    _speaker_number(key, speaker, entry["speaker_id_map"])
                found = key + mark + speaker
                return Voice(found, found, entry["language"]["family"], speaker=found)
        return None

    def fetch(self, speaker: str) -> tuple[Path, Path]:
        stem = stem_of(speaker)
        config, model = self._hub.files(self._repository, f"{stem}.onnx.json", f"{stem}.onnx")
        return model, config

    def load(self, speaker: str) -> tuple[PiperGraph, PiperVoice, int]:
        """The graph and its config, which a voice's speakers share, and this speaker's number."""
        name, mark, within = speaker.partition("#")
        graph, piper_voice = self._open(name)
        if not mark:
            return graph, piper_voice, piper_voice.config.default_speaker_id
        return graph, piper_voice, _speaker_number(name, within, piper_voice.config.speaker_id_map)

    def _open_voice(self, name: str) -> tuple[PiperGraph, PiperVoice]:
        model, _ = self.fetch(name)
        self._config.cache_clear()  # A preview may have read the config of another commit.
        self._phonemizer.start()
        return PiperGraph(model, self._cache_dir), PiperVoice(None, self._config(stem_of(name)))

    def transcribe(self, utterance: Utterance) -> Transcription:
        return self._phonemizer.transcribe(self._accent(utterance), utterance)

    def _accent(self, utterance: Utterance) -> PiperAccent:
        config = self._config(stem_of(str(utterance.voice.speaker)))
        return PiperAccent(Alphabet.of(config), frozenset(config.phoneme_id_map))

    def _read_config(self, stem: str) -> PiperConfig:
        if self._hub.has(self._repository, f"{stem}.onnx"):
            _, path = self.fetch(stem)
        else:
            path = self._hub.file(self._repository, f"{stem}.onnx.json")
        return PiperConfig.from_dict(json.loads(path.read_bytes()))

    def pieces(self, utterance: Utterance, run: Runner) -> Iterator[Samples]:
        graph, piper_voice, speaker_number = self.load(str(utterance.voice.speaker))
        config, random = piper_voice.config, np.random.default_rng(utterance.seed)
        to_our_rate, is_urgent = resampler(config.sample_rate, SAMPLE_RATE), utterance.urgent
        runs = list(in_runs(self.transcribe(utterance).sentences, MOST_PHONEMES))
        clock = WordClock(
            utterance, runs, self._phonemizer.running(self._accent(utterance).sentences)
        )
        frame_seconds = config.hop_length / config.sample_rate
        longest_gap = round(pauses.LONGEST_AT_A_CLAUSE / frame_seconds)
        for number, sentence in enumerate(runs, start=1):
            ids = piper_voice.phonemes_to_ids(sentence)
            utterance.progress.prompt_tokens += len(ids)
            scales = [config.noise_scale, config.length_scale, config.noise_w_scale]
            inputs: dict[str, Any] = {
                "input": np.array([ids], np.int64),
                "input_lengths": np.array([len(ids)], np.int64),
                "scales": np.array(scales, np.float32),
                "noise": random.standard_normal(NOISE_LENGTH, np.float32),
            }
            if config.num_speakers > 1:
                inputs["sid"] = np.array([speaker_number], np.int64)
            shorten = partial(pauses.shortened, gaps=pauses.clause_gaps(sentence), most=longest_gap)
            frames, windows = graph.speak(inputs, is_urgent, run, shorten)
            has_pause = number < len(runs) and pauses.ends_sentence(sentence)
            pause = pauses.ADDED_AFTER_A_SENTENCE if has_pause else 0
            if frames is not None and len(frames) == 2 * len(sentence) + 3:
                # The ids are a start, the phonemes and an end, with a pad after all but the last.
                seconds = frames * np.float32(frame_seconds)
                clock.add_run(
                    seconds[:2].sum(), seconds[2:-1:2] + seconds[3::2], float(seconds.sum()) + pause
                )
            # Piper would scale each sentence to its own peak, and the loudness would wander.
            yield from map(to_our_rate.push, windows)
            yield np.append(to_our_rate.flush(), silence(round(pause * SAMPLE_RATE)))
            is_urgent = False

    def close(self) -> None:
        self._phonemizer.close()


def stem_of(speaker: str) -> str:
    """A speaker that is not named as the catalogue's are is a path within the repository."""
    stem = speaker.partition("#")[0].removesuffix(".onnx")
    if parts := _NAME.fullmatch(stem):
        language, region, name, quality = parts.groups()
        return f"{language}/{language}_{region}/{name}/{quality}/{stem}"
    return stem


def _speaker_number(voice: str, speaker: str, numbers: Mapping[str, int]) -> int:
    if speaker in numbers:
        return numbers[speaker]
    if speaker in map(str, range(max(1, len(numbers)))):
        return int(speaker)
    choices = (
        f"0 to {len(numbers) - 1}, or a name such as {next(iter(numbers))}" if numbers else "only 0"
    )
    message = f"voice: {voice} has no speaker {speaker!r}. It has {choices}."
    raise BadInput(message, param="voice", code="voice_not_found")
