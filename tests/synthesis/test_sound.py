"""The segment cache and narration's takes agree on what makes another sound."""

from dataclasses import fields

import numpy as np
import pytest

from tests.support.fakes import ToneEngine
from tests.support.servers import synthesizer_over
from tests.support.signals import tone
from vaak import Speech
from vaak.books.book import Book
from vaak.core import Utterance
from vaak.narration.phrases import plan_script
from vaak.options import Options
from vaak.synthesis.sound import name_of


def recording(pitch):
    return Speech(
        np.tile(tone(1, pitch) * np.hanning(24000).astype("f4"), 3), 24000, [], [], None
    ).encode()


TEXT = "The SQL costs ₹40 a month and you may stop it on any day that you like."
CHANGES_THE_SOUND = {
    "model": "orpheus",
    "voice": "en_male",
    "language": "hi",
    "style": "sad",
    "instructions": "Sound sad.",
    "seed": 2,
    "normalize": False,
    "pronunciations": {"SQL": "sequel"},
    "reference_audio": recording(200),
    "temperature": 0.1,
    "top_p": 0.1,
    "top_k": 3,
    "min_p": 0.1,
    "repetition_penalty": 1.9,
    "max_tokens": 4000,
    "engine_options": {"top_k": 3},
}
LEAVES_THE_SOUND = {"strict": True, "word_timestamps": True, "cache": True}
LEAVES_THE_SOUND |= {"loudness": -30, "volume": -6}  # They are applied as it is played.
# A take has its speed, and the cache comes before that. The others move the cuts between segments,
# or need a recording or another model.
TESTED_APART = {"speed", "pitch", "chunk_size", "first_chunk_size", "reference_transcript"}


async def shared(first, second):
    """Whether the second options reuse the first's cached segment, and its take."""
    both = [Options(**{"seed": 1} | each) for each in (first, second)]
    async with synthesizer_over(ToneEngine(), vaak_model="svara,orpheus,kokoro") as synthesizer:
        speeches = [await synthesizer.speak(TEXT, options) for options in both]
        takes = []
        for options in both:
            (phrase,) = (await plan_script(Book(TEXT), synthesizer, options)).phrases
            model = synthesizer.registry.model_of(phrase.delivery.voice)
            takes.append(phrase.sound_name(model, options))
    return bool(speeches[1].stats.cached_segments), takes[0] == takes[1]


def test_a_new_field_of_an_utterance_is_added_to_its_name():
    named = {"words", "voice", "style", "seed", "options", "pitch"}
    assert {each.name for each in fields(Utterance) if each.compare} == named


def test_a_fact_that_is_not_given_renames_nothing():
    assert name_of({"a": 1, "b": "c", "new": None}) == name_of({"b": "c", "a": 1})


def test_every_option_says_whether_it_changes_the_sound():
    assert {*CHANGES_THE_SOUND, *LEAVES_THE_SOUND, *TESTED_APART} == set(Options.model_fields)


@pytest.mark.parametrize("name", [*CHANGES_THE_SOUND, *LEAVES_THE_SOUND])
async def test_an_option_is_as_it_says(name):
    is_same = name in LEAVES_THE_SOUND
    value = (CHANGES_THE_SOUND | LEAVES_THE_SOUND)[name]
    assert await shared({}, {name: value}) == (is_same, is_same)


async def test_speed_is_part_of_a_take_alone():
    assert await shared({}, {"speed": 1.5}) == (True, False)


async def test_a_cloned_voice_is_its_recording_and_its_transcript():
    mine = {"reference_audio": recording(200)}
    assert await shared(mine, mine) == (True, True)
    assert await shared(mine, {"reference_audio": recording(300)}) == (False, False)
    assert await shared(mine, mine | {"reference_transcript": "Hello."}) == (False, False)


@pytest.mark.parametrize("change", [{"pitch": 2}, {"pronunciations": {"month": "/mɒnθ/"}}])
async def test_pitch_and_phonemes_count_on_a_model_that_takes_them(change):
    assert await shared({"model": "kokoro"}, {"model": "kokoro", **change}) == (False, False)
    assert await shared({}, change) == (True, True)
