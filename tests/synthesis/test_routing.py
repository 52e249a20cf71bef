"""Which voice of which model speaks."""

import pytest

from tests.support.fakes import ToneEngine
from tests.support.servers import synthesizer_over
from vaak.errors import BadInput
from vaak.options import Options


@pytest.mark.parametrize(
    ("settings", "asked", "text", "expected"),
    [
        ({}, {}, "Hello 5", ("en_female", "Hello five")),
        ({}, {"voice": " ONYX "}, "Hello", ("en_male", "Hello")),
        ({}, {"voice": "english (indian) (male)"}, "Hello", ("en_male", "Hello")),
        ({}, {"voice": "alloy"}, "வணக்கம் 5", ("ta_female", "வணக்கம் ஐந்து")),
        ({}, {"voice": "alloy", "language": "mr"}, "नमस्कार", ("mr_female", "नमस्कार")),
        ({}, {"voice": "en_male", "language": "hi-IN"}, "Room 5", ("en_male", "Room पाँच")),
        ({}, {"voice": "en_male"}, "नमस्ते", ("hi_male", "नमस्ते")),
        ({"vaak_model": "piper"}, {"voice": "alloy"}, "வணக்கம்", ("ta_female", "வணக்கம்")),
        (
            {"vaak_voice_aliases": "alloy=mr_male"},
            {"voice": "alloy"},
            "नमस्कार",
            ("mr_male", "नमस्कार"),
        ),
        ({"vaak_default_voice": "ta_male"}, {}, "Hello", ("ta_male", "Hello")),
    ],
)
async def test_which_voice_speaks(settings, asked, text, expected):
    engine = ToneEngine()
    async with synthesizer_over(engine, **settings) as synthesizer:
        await synthesizer.speak(text, Options(**asked))
    assert (engine.asked[0].voice.id, engine.texts[0]) == expected


@pytest.mark.parametrize("setting", [{"vaak_default_voice": "x"}, {"vaak_voice_aliases": "ash=x"}])
async def test_a_setting_that_names_no_voice_stops_start_up(setting):
    with pytest.raises(BadInput, match=next(iter(setting)).upper()):
        await synthesizer_over(ToneEngine(), **setting).__aenter__()
