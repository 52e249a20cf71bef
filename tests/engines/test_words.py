"""A word, from the caller's text through the resolvers to its time."""

from contextlib import closing

import numpy as np
import pytest

from tests.support.fakes import ToneEngine, timed_words
from tests.support.planning import planned, said, segments
from tests.support.servers import synthesizer_over
from vaak.core import Utterance
from vaak.engines.phonemes.espeak import Alphabet
from vaak.engines.phonemes.phonemizer import Phonemizer
from vaak.engines.phonemes.piper import PiperAccent
from vaak.engines.phonemes.resolvers import RESOLVERS
from vaak.engines.phonemes.word_times import WordClock
from vaak.options import Options
from vaak.text.words import between_spaces

PIPER = PiperAccent(Alphabet("en-us"), frozenset(map(chr, range(0x2100))))


def utterance_of(text):
    (segment,) = segments(text, model="piper")
    return Utterance(segment.words, segment.delivery.voice, wants_word_times=True)


def brands(words, language):
    for index, word in enumerate(words):
        if word.text in ("Oppo", "Dhruv"):
            yield index, word._replace(phonemes="ˈoʊpoʊ")
        elif word.text == "vanakkam":
            yield index, word._replace(text="வணக்கம்", language="ta")


def test_an_added_resolver_fills_in_what_the_caller_and_earlier_resolvers_left():
    utterance = utterance_of("Say vanakkam to Dhruv, for the Oppo's case is no [Oppo](/ˈɑːpə/).")
    with closing(Phonemizer(60, [*RESOLVERS, brands])) as phonemizer:
        shown = phonemizer.transcribe(PIPER, utterance).shown
    assert "vənˈʌkəm" in shown
    assert "dɹˈʊv," in shown
    assert "ˈoʊpoʊz kˈeɪs" in shown
    assert shown.endswith(" ˈɑːpə.")


def test_a_word_is_followed_from_the_input_to_its_time():
    text = "Pay ₹5 of the [Nguyen](/wˈɪn/)'s in [New York](/nuː jˈɔːɹk/)."
    utterance = utterance_of(text)
    (word,) = (each for each in utterance.words if each.text == "Nguyen")
    assert (text[slice(*word.span)], word.language, word.phonemes) == ("Nguyen", "en", "wˈɪn")

    with closing(Phonemizer(60)) as phonemizer:
        transcription = phonemizer.transcribe(PIPER, utterance)
    (phonemes,) = transcription.sentences
    clock = WordClock(utterance, transcription.owners)
    clock.add_run(phonemes, 0, np.ones(len(phonemes)), len(phonemes))  # A second for each.
    timed = zip(between_spaces(utterance.words), utterance.progress.word_times, strict=True)
    heard = {word.text: "".join(phonemes[int(start) : int(end)]) for word, (start, end) in timed}
    assert [heard[each] for each in ("of", "the", "Nguyen's", "New", "York.")] == [
        *["ʌv", "ðə", "wˈɪnz", "nuː", "jˈɔːɹk"]
    ]


def test_hindi_in_latin_letters_keeps_its_span_and_gains_its_language():
    (segment,) = segments("Aapka order", "hi", model="piper")
    found = [(word.text, word.span, word.language) for word in segment.words]
    assert found == [("आपका", (0, 5), "hi"), ("order", (6, 11), "en")]


async def test_a_caption_has_the_words_punctuation_and_none_of_its_markup():
    text = "It is [Nguyen](/wˈɪn/)'s day. **Asha**'s **too**, <sub alias='doctor'>Dr</sub> **₹5**."
    async with synthesizer_over(ToneEngine(timed_words)) as synthesizer:
        words = (await synthesizer.speak(text, Options(word_timestamps=True))).words
    shown = " ".join(word.caption or word.text for word in words)
    assert shown == "It is Nguyen's day. Asha's too, Dr ₹5."
    assert [word.text for word in words] == [text[slice(*word.span)] for word in words]


@pytest.mark.parametrize(
    ("written", "phonemes", "is_doubtful"),
    [
        ("[Nguyen](/w'in/)", ["w'in"], False),
        ("[Pune](/pu:ne/)", ["pu:ne"], False),
        ("[tomato](/tomeito/)", ["tomeito"], False),
        ("[Nguyen](/win/)", ["win"], True),
        ("[one](/wun/)", [], True),
        ("[docs](/guide/)", [], False),
        ("[here](/rules/)", [], False),
        ("[Pune](/pune/)", [], False),
        ("[Zomato](/menu/)", [], False),
    ],
)
def test_plain_letters_between_slashes_are_phonemes_or_a_link(written, phonemes, is_doubtful):
    for text in (f"See {written} now.", list(f"See {written} now.")):
        (segment,), report = planned(text, model="piper")
        assert segment.text == f"See {written[1 : written.index(']')]} now."
        assert [each.ipa for each in segment.phonemes] == phonemes
        assert [each.code for each in report.warnings] == ["ambiguous_phonemes"] * is_doubtful


@pytest.mark.parametrize("text", ["See 74].1998 now.", "See 74.[1998 now.", "See 74].[1998 now."])
def test_markup_between_two_numbers_makes_no_decimal(text):
    assert said(text) == said("See 74. 1998 now.")
