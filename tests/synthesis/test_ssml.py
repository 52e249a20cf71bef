"""Breaks, changes of voice and the other controls, as they are heard."""

import numpy as np
import pytest

from tests.support.fakes import ToneEngine
from tests.support.planning import said, segments
from tests.support.servers import synthesizer_over
from tests.support.signals import RATE
from tests.support.sockets import STREAM, of, send, until
from vaak.options import Options
from vaak.text.words import between_spaces


async def written(text):
    for character in text:
        yield character


def silences(samples):
    edges = np.concatenate([[-1], np.flatnonzero(np.abs(samples) > 1e-4), [len(samples)]])
    return [gap / RATE for gap in np.diff(edges) if gap > RATE / 10]


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("speed", [1, 2])
@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ('In. <break time="1500ms"/> Out.', [1.5]),
        ("In [pause:2s] [Pause 1] out", [3]),
        ("[pause: 1s]Breathe in.<break strength='strong'/>", [1, 0.75]),
        ("<speak><break time='2s'/></speak>", [2]),
        ('Breathe in <break strength="none"/> and out.', []),
    ],
)
async def test_a_break_is_silence_of_that_length(text, seconds, speed, live):
    async with synthesizer_over(ToneEngine()) as synthesizer:
        speech = await synthesizer.speak(written(text) if live else text, Options(speed=speed))
    assert silences(speech.samples) == pytest.approx(seconds, abs=0.06)


@pytest.mark.parametrize("live", [False, True])
def test_voices_and_languages_change_and_return(live):
    text = 'Room 1 <voice name="hi_male">कमरा 2</voice> and '
    text += '<lang xml:lang="ta-IN">3</lang>, then [voice: en_male] 4.'
    planned = segments(list(text) if live else text)
    assert [(each.delivery.voice.id, each.text) for each in planned] == [
        ("en_female", "Room one"),
        ("hi_male", "कमरा दो"),
        ("en_female", "and"),
        ("en_female", "மூன்று,"),
        ("en_female", "then"),
        ("en_male", "four."),
    ]


@pytest.mark.parametrize(
    ("attributes", "text", "spoken"),
    [
        ('interpret-as="characters"', "PAN-12", "P A N, dash, one two"),
        ("interpret-as='digits'", "2000", "two zero zero zero"),
        (
            'interpret-as="cardinal"',
            "123456",
            "one lakh twenty three thousand four hundred and fifty six",
        ),
        ('interpret-as="ordinal"', "21", "twenty first"),
        ('interpret-as="date" format="mdy"', "03/04/2020", "fourth March twenty twenty"),
        ('interpret-as="date"', "20200304", "fourth March twenty twenty"),
        ('interpret-as="time"', "1430", "fourteen thirty"),
        ('interpret-as="telephone"', "100", "one zero zero"),
        ('interpret-as="currency"', "50.5", "fifty rupees fifty paise"),
        ('interpret-as="ordinal"', "soon", "soon"),
    ],
)
def test_say_as(attributes, text, spoken):
    assert said(f"<speak>Say <say-as {attributes}>{text}</say-as>.</speak>") == f"Say {spoken}."


def test_sub_stands_for_its_content_and_other_tags_keep_their_words():
    text = '<speak><s>The <sub alias="Reserve Bank">RBI</sub></s>'
    text += '<s><prosody rate="slow">spoke</prosody> at last.</s></speak>'
    words = [word for segment in segments(text) for word in between_spaces(segment.words)]
    assert " ".join(word.text for word in words) == "The Reserve Bank spoke at last."
    assert text[slice(*words[1].span)] == "RBI"


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ('<voice name="nobody">Hi</voice>', "nobody"),
        ("and [voice: nobody] hi", "nobody"),
        ('<break time="11s"/>', "10 seconds"),
        ("[pause: long]", "2s or 500ms"),
        ("[pause: 10s]" * 61, "600 seconds"),
        ('<voice name="en_male">' * 51, "50 deep"),
        ("".join(f"[cast: Speaker {n} = en_male]" for n in range(51)), "50 voices"),
    ],
)
def test_a_wrong_control_is_a_400_before_any_audio(serve, ending, cause):
    reply = serve(engine := ToneEngine()).speak("A first sentence. " * 40 + ending)
    assert cause in reply.text
    assert reply.status_code == 400
    assert engine.asked == []


def test_a_closing_break_reaches_the_text_socket(serve):
    with serve(ToneEngine()).socket(STREAM) as socket:
        send(socket, "session.config", response_format="pcm")
        send(socket, "input.text", text="Hold on please. [pause: 2s]")
        send(socket, "input.done")
        audio = b"".join(each["data"] for each in of(until(socket, "session.done"), "bytes"))
    assert len(audio) / 2 / RATE == pytest.approx(3, abs=0.06)
