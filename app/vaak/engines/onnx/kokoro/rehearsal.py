"""What a voice needs before it can stream: rehearsed sentences, and a predictor fitted to them."""

from __future__ import annotations

import logging
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vaak.engines.acceleration import accelerated, cached, found_in_cache
from vaak.engines.onnx.kokoro.network import Sentence
from vaak.engines.onnx.kokoro.predictor import VERSION, Example, Predictor, features_of
from vaak.files import asset, read_text
from vaak.text.languages import languages

log = logging.getLogger(__name__)

SENTENCES = 48
# Callers can name any number of blends, and each predictor is 4 MB and a minute's work.
MOST_KEPT, _MOST_WAITING = 128, 16
_LENGTHS_IN_WORDS = ((2, 4), (4, 8), (8, 20))


class Manner(NamedTuple):
    """All that a predictor is particular to. `styles` is a digest of the speaker's file."""

    speaker: str
    styles: str
    semitones: int


def script_for(speaker: str) -> list[tuple[str, str]]:
    """Languages and texts, of many lengths. A Hindi speaker says every Indian language."""
    draw = random.Random(0)
    pool = [("en", line) for line in read_text(asset("rehearsal.txt")).splitlines()]
    if speaker.startswith("h"):
        others = (each for each in languages().values() if each.phonology)
        indian = [(each.code, text) for each in others for text in each.listening]
        pool = draw.sample(pool, SENTENCES // 4) + draw.sample(indian, SENTENCES - SENTENCES // 4)
    script = []
    for number in range(SENTENCES):
        language, text = pool[number % len(pool)]
        words, count = text.split(), draw.randint(*_LENGTHS_IN_WORDS[number % 3])
        if count < len(words):
            first = draw.randrange(len(words) - count)
            text = " ".join(words[first : first + count]).rstrip(",;") + draw.choice("..,?!")
        script.append((language, text))
    return script


class Rehearsals:
    """`version` names the model. One thread rehearses, and any may ask."""

    def __init__(self, shelf: Path, version: object) -> None:
        self._shelf, self._version = shelf, (version, VERSION)
        self._predictors: dict[Manner, Predictor] = {}
        self._waiting: dict[Manner, list[Example]] = {}

    def has(self, speaker: str, semitones: int) -> bool:
        """Among those that `find` has met. It does not read the disk."""
        return any((e.speaker, e.semitones) == (speaker, semitones) for e in list(self._predictors))

    def find(self, manner: Manner) -> Predictor | None:
        """If there is none yet, the manner waits for its rehearsal."""
        if manner not in self._predictors:
            if folder := found_in_cache(self._shelf, (self._version, manner)):
                self._predictors[manner] = Predictor.load(folder)
            elif len(self._waiting) < _MOST_WAITING:
                self._waiting.setdefault(manner, [])
        return self._predictors.get(manner)

    def rehearse(self, decode: Callable[[Manner, str, str], Sentence]) -> None:
        """All that are waiting. If a sentence is stopped, a later call goes on from there."""
        for manner, examples in list(self._waiting.items()):
            has_room = max(len(self._predictors), len(list(self._shelf.glob("*")))) < MOST_KEPT
            if has_room and not self.find(manner):
                if not examples:
                    log.info("Rehearsing %s, which takes about a minute", manner.speaker)
                for language, text in script_for(manner.speaker)[len(examples) :]:
                    sentence = decode(manner, language, text)
                    examples.append(Example(features_of(sentence), sentence.whole()[1]))
                self._keep(manner, Predictor.fit(examples))
            del self._waiting[manner]

    def _keep(self, manner: Manner, predictor: Predictor) -> None:
        self._predictors[manner] = predictor
        save = partial(cached, self._shelf, (self._version, manner), predictor.save)
        accelerated(
            save, lambda: None, f"{manner.speaker} will be rehearsed again at the next start"
        )
        log.info("%s now streams within a sentence", manner.speaker)
