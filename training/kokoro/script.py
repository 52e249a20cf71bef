"""What the examples say, and in which voices: most are the voices that Vaak lends to others."""

import random
from pathlib import Path
from typing import NamedTuple

import regex

from vaak.engines.onnx.kokoro import blends
from vaak.models.backends import load_card
from vaak.options import MOST_SEMITONES

_MOST_USED = {"hf_alpha": 10, "hm_omega": 10, "af_heart": 3, "am_michael": 3}
_BLENDED, _PITCHED, _INDIAN = 0.35, 0.25, 0.75
_PARTS_OF_A_BLEND = (2, 2, 2, 2, 3, 3, 5)
# Short sentences differ more from each other, and cost less to measure.
_LENGTHS_IN_LETTERS = ((10, 22), (15, 35), (15, 35), (30, 60), (30, 60), (55, 130))
# A voice has another style for each length, so a few lines are long.
_ONE_LONG_IN, _CLAUSES_OF_A_LONG_LINE = 41, 4
_SPEAKABLE = regex.compile(r"[\p{L}\p{M}\u200c\u200d ,;:'.!?।-]+")


class Line(NamedTuple):
    speaker: str
    semitones: float
    language: str
    text: str


def speakers() -> list[str]:
    return sorted({str(voice.speaker) for voice in load_card("kokoro").presets()})


class Script:
    """`folder` has a file of sentences for each language, such as hi.txt."""

    def __init__(self, folder: Path) -> None:
        self._speakers = speakers()
        self._sentences = {path.stem: _sentences_in(path) for path in sorted(folder.glob("*.txt"))}
        self._sentences["en"] += 8 * _sentences_in(Path(__file__).with_name("en.txt"))

    def line(self, number: int) -> Line:
        draw = random.Random(number)
        speaker = self._speaker(draw)
        language = "en"
        if speaker.startswith("h") and draw.random() < _INDIAN:
            language = draw.choice(["hi", "hi", *sorted(self._sentences.keys() - {"en"})])
        semitones = 0.0
        if draw.random() < _PITCHED:
            semitones = draw.triangular(-MOST_SEMITONES, MOST_SEMITONES)
        clauses = _CLAUSES_OF_A_LONG_LINE if number % _ONE_LONG_IN == _ONE_LONG_IN - 1 else 1
        *earlier, last = (self._text(draw, language) for _ in range(clauses))
        text = " ".join([*(f"{clause[:-1]}," for clause in earlier), last])
        return Line(speaker, semitones, language, text)

    def _speaker(self, draw: random.Random) -> str:
        if draw.random() >= _BLENDED:
            weights = [_MOST_USED.get(each, 1) for each in self._speakers]
            return draw.choices(self._speakers, weights)[0]
        weights = [_MOST_USED.get(each, 1) ** 0.5 for each in self._speakers]
        chosen = draw.choices(self._speakers, weights, k=draw.choice(_PARTS_OF_A_BLEND))
        return blends.name_of([(each, draw.uniform(1, 3)) for each in chosen])

    def _text(self, draw: random.Random, language: str) -> str:
        letters = draw.randint(*draw.choice(_LENGTHS_IN_LETTERS))
        words = draw.choice(self._sentences[language]).split()
        while len(" ".join(words[:-1])) >= letters:
            words.pop(draw.choice((0, -1)))
        return " ".join(words).strip(",;:.!?।- ") + draw.choice("....,??!")


def _sentences_in(path: Path) -> list[str]:
    return list(filter(_SPEAKABLE.fullmatch, path.read_text().splitlines()))
