"""Piper: one small model a voice, each downloaded on first use."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from piper import PiperVoice

from vaak.audio.filters import resampler
from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples, Utterance
from vaak.engines.blocking.model import MOST_PHONEMES, BlockingModel, StopSignal, in_runs
from vaak.engines.onnx.piper import pauses
from vaak.engines.onnx.piper.files import PiperFiles, speaker_number
from vaak.engines.onnx.piper.front_end import PiperFrontEnd
from vaak.engines.onnx.piper.graph import NOISE_LENGTH
from vaak.engines.onnx.piper.network import PiperGraph
from vaak.engines.onnx.session import Runner
from vaak.engines.phonemes.word_times import WordClock

LOADED_VOICES = 12


class Piper(BlockingModel):
    def __init__(self, files: PiperFiles, front_end: PiperFrontEnd, cache_dir: Path) -> None:
        self._files = files
        self._front_end = front_end
        self._cache_dir = cache_dir
        self._open = lru_cache(LOADED_VOICES)(self._open_voice)

    def load(self, speaker: str) -> tuple[PiperGraph, PiperVoice, int]:
        """The graph and its config, which a voice's speakers share, and this speaker's number."""
        name, mark, within = speaker.partition("#")
        graph, piper_voice = self._open(name)
        if not mark:
            return graph, piper_voice, piper_voice.config.default_speaker_id
        return graph, piper_voice, speaker_number(name, within, piper_voice.config.speaker_id_map)

    def _open_voice(self, name: str) -> tuple[PiperGraph, PiperVoice]:
        model, _ = self._files.fetch(name)
        config = self._front_end.fresh_config(name)
        self._front_end.phonemizer.start()
        return PiperGraph(model, self._cache_dir), PiperVoice(None, config)

    def pieces(self, utterance: Utterance, stop: StopSignal) -> Iterator[Samples]:
        run, front_end = Runner(), self._front_end
        stop.when_set(run.stop)
        graph, piper_voice, speaker_id = self.load(str(utterance.voice.speaker))
        config, random = piper_voice.config, np.random.default_rng(utterance.seed)
        to_our_rate, is_urgent = resampler(config.sample_rate, SAMPLE_RATE), utterance.urgent
        transcription = front_end.transcribe(utterance)
        runs = list(in_runs(transcription.sentences, MOST_PHONEMES))
        clock = WordClock(utterance, transcription.owners)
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
                inputs["sid"] = np.array([speaker_id], np.int64)
            shorten = partial(pauses.shortened, gaps=pauses.clause_gaps(sentence), most=longest_gap)
            frames, windows = graph.speak(inputs, is_urgent, run, shorten)
            has_pause = number < len(runs) and pauses.ends_sentence(sentence)
            pause = pauses.ADDED_AFTER_A_SENTENCE if has_pause else 0
            if frames is not None and len(frames) == 2 * len(sentence) + 3:
                # The ids are a start, the phonemes and an end, with a pad after all but the last.
                seconds = frames * np.float32(frame_seconds)
                lead, durations = seconds[:2].sum(), seconds[2:-1:2] + seconds[3::2]
                clock.add_run(sentence, lead, durations, float(seconds.sum()) + pause)
            # Piper would scale each sentence to its own peak, and the loudness would wander.
            yield from map(to_our_rate.push, windows)
            yield np.append(to_our_rate.flush(), silence(round(pause * SAMPLE_RATE)))
            is_urgent = False

    def close(self) -> None:
        self._front_end.phonemizer.close()
        self._open.cache_clear()
