"""espeak-ng has buffers of fixed sizes, and runs where it can do no harm."""

import ctypes
import time
from contextlib import closing
from functools import partial

import pytest

from vaak.engines.phonemes.espeak import Alphabet, phonemes
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.errors import GenerationFailed


@pytest.fixture(scope="module")
def phonemizer():
    with closing(Phonemizer(60)) as phonemizer:
        yield phonemizer


def sounds(phonemizer, text, voice="en-us"):
    return "".join(map("".join, phonemizer.ask(partial(phonemes, Alphabet(voice), text))))


@pytest.mark.parametrize(
    ("voice", "unit", "sound"),
    [
        ("en-us", "x.", "ks"),
        ("en-us", "xq", "ks"),
        ("en-us", "xqxqxqxqxq ", "ks"),
        ("en-us", "b c ", "b"),
        ("en-us", "ba", "b"),
        ("hi", "कमल", "k"),
        ("te", "മ.", "m"),
        ("te", "മ .", "m"),
    ],
)
def test_a_long_word_clause_or_row_of_initials_loses_nothing(phonemizer, voice, unit, sound):
    times = 1000 // len(unit)
    expected = times * sounds(phonemizer, unit, voice).count(sound)
    assert sounds(phonemizer, unit * times, voice).count(sound) >= expected > 0


def test_a_letter_that_a_code_repeats_is_said_each_time(phonemizer):
    assert sounds(phonemizer, "Code Z Z Z Z Z Z Z nine.").count("z") == 7


def test_ordinary_text_is_not_broken(phonemizer):
    text = "The U.S.S.R. had antidisestablishmentarianism in mind " + "and then went home " * 7
    assert "," not in sounds(phonemizer, text)


@pytest.mark.parametrize(
    ("harm", "argument", "cause"),
    [(ctypes.string_at, 0, "ended or stalled"), (int, "x", "could not be turned into phonemes")],
    ids=["a crash", "an exception"],
)
def test_a_failure_is_one_callers_alone(phonemizer, harm, argument, cause):
    with pytest.raises(GenerationFailed, match=cause):
        phonemizer.ask(partial(harm, argument))
    assert sounds(phonemizer, "cat") == "kˈæt"


def test_it_imports_from_where_its_parent_does_and_starts_again_once_closed(tmp_path, monkeypatch):
    (tmp_path / "found_by_path.py").write_text("def shout(text): return text.upper()")
    monkeypatch.syspath_prepend(tmp_path)
    from found_by_path import shout

    phonemizer = Phonemizer(60)
    for _ in range(2):
        with closing(phonemizer):
            assert phonemizer.ask(partial(shout, "a")) == "A"


def test_a_hang_is_ended_and_closing_ends_the_process():
    with closing(Phonemizer(0.5)) as phonemizer:
        with pytest.raises(GenerationFailed, match="stalled"):
            phonemizer.ask(partial(time.sleep, 600))
        child = phonemizer.start()
    assert child.poll() is not None
