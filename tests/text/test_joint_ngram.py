import math
import random

import pytest

from training.joint_ngram import fit
from vaak.text.joint_ngram import JointNgram


def said(word):
    """A toy language: c is soft before i, x is two sounds, and h is silent."""
    sounds = {"c": ["k"], "x": ["k", "s"], "h": [], "S": ["tʃ"]}
    return tuple(each for letter in word.replace("ci", "Si") for each in sounds.get(letter, letter))


def words(seed, count):
    draw = random.Random(seed)
    syllables = [consonant + vowel for consonant in "cxhtmp" for vowel in "aiou"]
    return ["".join(draw.choices(syllables, k=draw.randint(2, 5))) for _ in range(count)]


def model(path, **options):
    path.write_bytes(fit([(word, said(word)) for word in words(0, 1500)], **options))
    return JointNgram(path)


@pytest.mark.parametrize("most_ngrams", [400, 300_000])
def test_it_learns_rules_that_hold_for_new_words(tmp_path, most_ngrams):
    learnt = model(tmp_path / "toy.xz", most_ngrams=most_ngrams)
    assert [learnt.best(word)[0].symbols for word in words(1, 50)] == [*map(said, words(1, 50))]


def test_candidates_differ_and_come_best_first(tmp_path):
    candidates = model(tmp_path / "toy.xz").best("cica", count=3, spread=30)
    scores = [each.score for each in candidates]
    assert len({each.symbols for each in candidates}) == 3
    assert candidates[0].text == "tʃika"
    assert scores == sorted(scores, reverse=True)
    assert sum(map(math.exp, scores)) < 1


def test_an_unknown_symbol_has_no_candidates(tmp_path):
    assert model(tmp_path / "toy.xz").best("caz") == []


def test_pruning_makes_the_file_smaller(tmp_path):
    small, whole = model(tmp_path / "small.xz", most_ngrams=400), model(tmp_path / "whole.xz")
    assert 4 * small.path.stat().st_size < whole.path.stat().st_size


def test_examples_that_cannot_be_aligned_are_refused():
    with pytest.raises(ValueError, match="at most 3"):
        fit([("a", "wxyz")])
