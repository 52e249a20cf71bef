"""Piper: one small model a voice, each downloaded on first use."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper
from piper import PiperConfig, PiperVoice

from vaak.audio.filters import resample
from vaak.cards import Card
from vaak.core import SAMPLE_RATE, Samples, Utterance, Voice
from vaak.engines.onnx.espeak import phonemes
from vaak.engines.onnx.session import RunSession, open_session
from vaak.errors import BadInput
from vaak.hub import Hub

_NAME = re.compile(r"([a-z]{2,3})_([A-Z]{2})-([\w.-]+)-(x_low|low|medium|high)", re.IGNORECASE)
LOADED_VOICES = 12
# A prime, so that no channel of a long sentence repeats another's noise in step.
NOISE_LENGTH = 131_071


class Piper:
    def __init__(self, card: Card, hub: Hub) -> None:
        self._repository, self._hub = card.repository, hub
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
        """A speaker that is not named as the catalogue's are is a path within the repository."""
        stem = speaker.partition("#")[0].removesuffix(".onnx")
        if parts := _NAME.fullmatch(stem):
            language, region, name, quality = parts.groups()
            stem = f"{language}/{language}_{region}/{name}/{quality}/{stem}"
        config = self._hub.file(self._repository, f"{stem}.onnx.json")
        return self._hub.file(self._repository, f"{stem}.onnx"), config

    def load(self, speaker: str) -> tuple[PiperVoice, int]:
        """The voice, which all of its speakers share, and this speaker's number in it."""
        name, mark, within = speaker.partition("#")
        voice = self._open(name)
        if not mark:
            return voice, voice.config.default_speaker_id
        return voice, _speaker_number(name, within, voice.config.speaker_id_map)

    def _open_voice(self, name: str) -> PiperVoice:
        model, config = self.fetch(name)
        return PiperVoice(
            open_session(_with_noise_input(model)),
            PiperConfig.from_dict(json.loads(config.read_bytes())),
        )

    def sentences(self, utterance: Utterance, run: RunSession) -> Iterator[Samples]:
        voice, speaker_number = self.load(str(utterance.voice.speaker))
        config, random = voice.config, np.random.default_rng(utterance.seed)
        for sentence in phonemes(voice, utterance.text):
            ids = voice.phonemes_to_ids(sentence)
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
            # Piper would scale each sentence to its own peak, and the loudness would wander.
            yield resample(run(voice.session, inputs), config.sample_rate, SAMPLE_RATE).clip(-1, 1)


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


def _with_noise_input(path: Path) -> bytes:
    """The graph, reading its noise from a new input, so that a seed can decide it.

    The size of the noise is known only inside the graph, so each draw cycles through the input.
    """
    model = onnx.load(path)
    graph, make = model.graph, helper.make_node
    graph.input.append(helper.make_tensor_value_info("noise", onnx.TensorProto.FLOAT, [None]))

    def constant(name: str, value: int) -> str:
        graph.initializer.append(helper.make_tensor(name, onnx.TensorProto.INT64, [], [value]))
        return name

    one, length = constant("noise/one", 1), constant("noise/length", NOISE_LENGTH)
    nodes = []
    for index, node in enumerate(graph.node):
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        size, end, count, place, flat, shape, start = (f"noise/{index}/{n}" for n in range(7))
        constant(start, index * 7919)
        nodes += [
            make("Size", [node.input[0]], [size]),
            make("Add", [size, start], [end]),
            make("Range", [start, end, one], [count]),
            make("Mod", [count, length], [place]),
            make("Gather", ["noise", place], [flat]),
            make("Shape", [node.input[0]], [shape]),
            make("Reshape", [flat, shape], [node.output[0]]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
    return bytes(model.SerializeToString())
