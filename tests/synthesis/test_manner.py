"""Phonemes, prosody and the choice of a voice, from the text to the engine."""

import numpy as np
import pytest

from tests.support.fakes import ToneEngine, timed_words
from tests.support.planning import said, segments
from tests.support.servers import synthesizer_over
from tests.support.signals import RATE, rms, tone
from vaak.errors import BadInput
from vaak.options import Options
from vaak.tasks import in_turn


async def speak(text, model="kokoro", play=timed_words, **options):
    async with synthesizer_over(engine := ToneEngine(play), vaak_model=model) as synthesizer:
        return await synthesizer.speak(text, Options(**options)), engine.asked


def causes(speech):
    return " ".join(warning.message for warning in speech.warnings)


FORMS = ['<phoneme alphabet="ipa" ph="ˈtɑː neɪ">Thane</phoneme>', "[Thane](/ˈtɑː neɪ/)", "Thane"]


@pytest.mark.parametrize("form", FORMS)
async def test_phonemes_reach_the_engine_and_word_times_keep_the_written_word(form):
    table = {"Thane": "/ˈtɑː neɪ/" if form == "Thane" else "/wrɔŋ/"}
    text = f"Pay ₹5 in {form} today."
    speech, (asked,) = await speak(text, pronunciations=table, word_timestamps=True)
    assert [(asked.text[a:b], ipa) for a, b, ipa in asked.phonemes] == [("Thane", "ˈtɑː neɪ")]
    assert [word.text for word in speech.words] == ["Pay", "₹5", "in", "Thane", "today."]
    live, asked_live = await speak(in_turn(text), pronunciations=table)
    assert [each.phonemes for each in asked_live] == [asked.phonemes] and not live.warnings

    speech, (asked,) = await speak(text, "svara", pronunciations=table)
    assert (asked.text, asked.phonemes) == ("Pay five rupees in Thane today.", ())
    assert "svara takes no phonemes" in causes(speech)


def test_bare_phonemes_are_told_from_links():
    (segment,) = segments("Say [[ θɪŋ ]], see [docs](/docs/) or [[Main Page]].", model="piper")
    assert segment.text == "Say tin, see docs or Main Page."
    assert [tuple(each) for each in segment.phonemes] == [(4, 7, "θɪŋ")]


async def test_prosody_nests_and_ends():
    inner = '<prosody volume="-6dB" pitch="high">three</prosody>'
    text = f'One word <prosody rate="50%" pitch="+2st">two {inner}</prosody> four.'
    speech, asked = await speak(text, play=lambda _: [tone(1)], pitch=1)
    assert [(each.text, each.pitch) for each in asked] == [
        ("One word", 1),
        ("two", 3),
        ("three", 5.5),
        ("four.", 1),
    ]
    assert [round(each.end - each.start) for each in speech.segments] == [1, 2, 2, 1]
    middles = [
        speech.samples[int((each.start + 0.3) * RATE) :][: RATE // 2] for each in speech.segments
    ]
    assert [round(20 * np.log10(rms(each) / rms(tone(1)))) for each in middles] == [0, 0, -6, 0]
    assert not speech.warnings


@pytest.mark.parametrize(
    ("model", "text", "options", "cause"),
    [
        ("piper", "Hello.", {"pitch": 2}, "piper cannot change its pitch"),
        ("svara", '<prosody pitch="low">Hello.</prosody>', {}, "svara cannot change its pitch"),
        ("kokoro", "<sad>Hello.", {}, "kokoro has no style sad"),
        ("kokoro", '<prosody pitch="200Hz">Hello.</prosody>', {}, "a pitch that Vaak cannot read"),
        ("kokoro", '<phoneme alphabet="x-sampa" ph="h@">Hello</phoneme>.', {}, "Only IPA"),
    ],
)
async def test_what_a_voice_cannot_honour_is_a_warning(model, text, options, cause):
    speech, (asked,) = await speak(text, model, **options)
    assert cause in causes(speech)
    assert asked.text == "Hello."
    assert asked.pitch == 0


@pytest.mark.parametrize(
    ("model", "options", "voice"),
    [
        ("piper,kokoro", {"language": "en-IN"}, "en_in_female"),
        ("piper,kokoro", {"language": "en_in", "voice": "onyx"}, "en_in_male"),
        ("piper,kokoro", {"language": "en-IN", "voice": "en_male"}, "en_male"),
        ("piper", {"language": "en-IN"}, "en_female"),
        ("svara", {"voice": "en_in_male"}, "en_male"),
    ],
)
async def test_indian_english(model, options, voice):
    assert (await speak("Hello.", model, **options))[1][0].voice.id == voice


async def test_no_word_is_dropped_for_an_indian_script():
    text = "Hello श्रीनिवास, welcome. आपका बिल ₹40 है। Thank you."
    speech, asked = await speak(text, "piper", voice="en_male")
    assert [(each.voice.id, each.text) for each in asked] == [
        ("en_male", "Hello श्रीनिवास, welcome."),
        ("hi_male", "आपका बिल चालीस रुपये है।"),
        ("en_male", "Thank you."),
    ]
    assert [warning.code for warning in speech.warnings] == ["voice_changed"]


def test_an_english_sentence_on_a_hindi_voice_has_english_numbers():
    text = "Your bill is ₹40. Aapka bill ₹40 hai."
    assert said(text, "hi", model="kokoro") == "Your bill is forty rupees. आपका bill चालीस रुपये है."


async def test_unless_the_language_was_asked_for():
    _, (asked,) = await speak("Your bill is ₹40.", "svara", voice="hi_male", language="hi")
    assert asked.text == "Your bill is चालीस रुपये."


def test_a_name_that_is_spelt_as_people_type_a_hindi_word_is_still_a_name():
    spoken = said("Kal subha Subha ki Kia aayegi.", "hi", model="kokoro")
    assert spoken == "कल सुबह सुभा की Kia आएगी."
    assert "nine hundred" in said("The new Kia costs ₹900 a day.", "hi", model="kokoro")


def test_a_name_never_becomes_another_hindi_word():
    text = "Sir, मैं Kochi में Iyer और Nair से Paytm पर मिला।"
    assert said(text, "hi", model="kokoro") == "Sir, मैं कोच्चि में अय्यर और नायर से पेटीएम पर मिला।"


async def test_a_blend_can_be_named_wherever_a_voice_can():
    text = "One here. [cast: A = af_sky+am_adam(3)] [voice: A] Two there."
    _, asked = await speak(text, "piper,kokoro", voice=" AF_bella(2) + en_female(1)")
    speakers = ["af_bella(0.667)+af_heart(0.333)", "af_sky(0.250)+am_adam(0.750)"]
    assert [each.voice.speaker for each in asked] == speakers
    for wrong, cause in [
        ("af_sky+af_bela", "no voice 'af_bela'"),
        ("af_sky(0)+af_bella(0)", "above 0"),
    ]:
        with pytest.raises(BadInput, match=cause):
            await speak("Hello.", voice=wrong)
