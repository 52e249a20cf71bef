"""The ids that ask for speech, in each layout and for each card."""

import logging

import pytest

from tests.support.fakes import ScriptedTokens, byte_prompter, frames_for, spoken
from tests.support.servers import synthesizer_over
from tests.support.signals import recording, tone
from vaak.core import Reference
from vaak.engines.snac_lm.voices import ClonedVoice, PresetVoice
from vaak.errors import BadInput
from vaak.models.backends import load_card
from vaak.options import Options

BOS, EOT, AUDIO = 128000, 128009, 156939
SOS, EOS, SOH, EOH, SOA, EOA = range(128257, 128263)


def golden(text):
    words = text.encode()
    return {
        "notebook": [SOH, BOS, SOH, AUDIO, 32, *words, EOT, EOH, SOA, EOT, EOH, SOA, SOS],
        "early": [BOS, SOH, AUDIO, 32, *words, EOT, EOH, SOA],
        "svara": [BOS, SOH, AUDIO, *words, EOH, EOT, SOA, SOS],
        "orpheus": [SOH, BOS, *words, EOT, EOH, SOA, SOS],
    }


LAYOUTS = list(golden(""))


def preset(layout):
    return PresetVoice("a", "A", "en", speaker="A", layout=layout)


def users_card(folder, lines):
    (folder / "my.toml").write_text(lines)
    return str(folder / "my.toml")


async def prompt_for(settings, **options):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    async with synthesizer_over(source, **settings) as synthesizer:
        await synthesizer.speak("Hi", Options(**options))
    return source.asked[0]["prompt"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_golden_prompts(layout):
    assert byte_prompter().prompt("Hi", preset(layout)) == golden("A: Hi")[layout]
    assert byte_prompter().prompt("Hi", preset(layout), "sad") == golden("A: Hi <sad>")[layout]


@pytest.mark.parametrize(
    ("transcript", "heard"), [(None, []), ("Yo", [SOH, AUDIO, *b"Yo", EOH, EOT])]
)
def test_golden_cloning_prompts(transcript, heard):
    frames = ((0, 1, 2, 3, 4, 5, 4095),)
    voice = ClonedVoice("a", "A", "en", reference=Reference(None, transcript), frames=frames)
    codes = [128266, 132363, 136460, 140557, 144654, 148751, 156937]
    assert byte_prompter().prompt("Hi", voice) == [
        *[BOS, *heard, SOA, SOS, *codes, EOS, EOA, EOT],
        *[SOH, AUDIO, *b"Hi", EOH, EOT, SOA, SOS],
    ]


@pytest.mark.parametrize("text", ["<custom_token_2>", "<|eot_id|>", "<|audio|>"])
def test_a_control_tokens_name_stays_text(text):
    assert byte_prompter().prompt(text, preset("svara")) == golden(f"A: {text}")["svara"]


@pytest.mark.parametrize(
    ("settings", "speaker", "layout"),
    [
        ({}, "English (Female)", "orpheus"),
        ({"vaak_model": "svara-clone"}, "English (Female)", "svara"),
        ({"vaak_model": "orpheus"}, "tara", "orpheus"),
        ({"vaak_layout": " Early "}, "English (Female)", "early"),
        ({"vaak_model": "orpheus", "vaak_layout": "svara"}, "tara", "svara"),
    ],
)
async def test_the_card_chooses_the_layout_unless_the_setting_does(settings, speaker, layout):
    assert await prompt_for(settings) == golden(f"{speaker}: Hi")[layout]


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_users_card_keeps_its_layout(layout, tmp_path):
    lines = f"""
        name = "mine"
        engine = "snac_lm"
        repository = "me/mine"
        licence = "Mine"
        layout = "{layout}"
        voices.a = {{ speaker = "A", language = "en" }}
    """
    assert await prompt_for({"vaak_model": users_card(tmp_path, lines)}) == golden("A: Hi")[layout]


@pytest.mark.parametrize(
    ("more", "layout"),
    [
        ("sampling.temperature = 0.5", "orpheus"),
        ('repository = "kenpath/svara-tts-v1"', "orpheus"),
        ('repository = "me/tuned"\nlayout = "early"', "early"),
    ],
)
async def test_a_card_like_svara_keeps_the_layout_of_its_own_weights(more, layout, tmp_path):
    settings = {"vaak_model": users_card(tmp_path, f'like = "svara"\n{more}')}
    assert await prompt_for(settings) == golden("English (Female): Hi")[layout]
    assert await prompt_for(settings, reference_audio=recording(tone(1.2)))


def test_a_layout_that_does_not_exist_is_refused_by_its_setting():
    with pytest.raises(BadInput, match="VAAK_LAYOUT: choose notebook"):
        synthesizer_over(ScriptedTokens(list), vaak_layout="llama")


TUNED = 'voices.tuned = { speaker = "A", language = "en", adapter = "a" }'


@pytest.mark.parametrize("like", ["svara", "svara-clone", "orpheus"])
@pytest.mark.parametrize(
    ("more", "key"), [('repository = "me/tuned"', "layout"), (TUNED, "voices.tuned.layout")]
)
def test_own_weights_whose_layout_is_not_stated_are_refused(like, more, key, tmp_path):
    card = users_card(tmp_path, f'like = "{like}"\n{more}')
    with pytest.raises(BadInput, match=f': {key}: .*early, svara, orpheus.*layout = "notebook"'):
        synthesizer_over(ScriptedTokens(list), vaak_model=card)


@pytest.mark.parametrize(
    ("more", "settings", "layouts"),
    [
        ("", {}, ["orpheus", "early", "svara"]),
        ("", {"vaak_layout": "notebook"}, ["notebook", "early", "svara"]),
        (f'layout = "notebook"\n{TUNED}', {}, ["orpheus", "early", "svara", "notebook"]),
        ('repository = "me/tuned"', {"vaak_layout": "early"}, ["early", "early", "svara"]),
    ],
)
async def test_each_adapter_has_its_own_layout_beside_the_bases(more, settings, layouts, tmp_path):
    lines = f"""
        like = "svara"
        voices.base = {{ speaker = "A", language = "en" }}
        voices.one = {{ speaker = "A", language = "en", adapter = "a", layout = "early" }}
        voices.two = {{ speaker = "A", language = "en", adapter = "b", layout = "svara" }}
        {more}
    """
    settings = settings | {"vaak_model": users_card(tmp_path, lines)}
    for voice, layout in zip(["base", "one", "two", "tuned"], layouts, strict=False):
        assert await prompt_for(settings, voice=voice) == golden("A: Hi")[layout]


@pytest.mark.parametrize(
    ("text", "prompted"),
    [
        ("Oh <laugh> no <yawn> more.", "Oh <laugh> no <yawn> more."),
        ("Go away now. <angry>", "Go away now. <angry>"),
        ("<angry>Go away now.</angry>", "Go away now. <angry>"),
        ("Go away now. <anger>", "Go away now. <anger>"),
    ],
)
async def test_the_cloning_checkpoint_gets_the_tags_that_its_makers_name(text, prompted):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 12)))
    async with synthesizer_over(source, vaak_model="svara-clone") as synthesizer:
        await synthesizer.speak(text, Options())
    assert source.asked[0]["prompt"] == golden(f"English (Female): {prompted}")["svara"]


async def test_cloning_is_the_same_under_every_layout():
    audio = recording(tone(1.2))
    prompts = [await prompt_for({"vaak_layout": each}, reference_audio=audio) for each in LAYOUTS]
    assert all(prompt == prompts[0] for prompt in prompts)
    assert prompts[0][:3] + prompts[0][-8:] == [BOS, SOA, SOS, *golden("Hi")["svara"][1:]]


async def test_the_start_of_speech_that_the_model_gives_itself_is_no_damage():
    source = ScriptedTokens(lambda *_: [SOS, *spoken(frames_for(0, 3))])
    async with synthesizer_over(source, vaak_layout="early") as synthesizer:
        speech = await synthesizer.speak("Hi", Options())
    assert (len(speech.samples), speech.warnings) == (3 * 2048, [])


def test_a_card_like_another_takes_what_it_leaves_out(tmp_path):
    svara, clone = load_card("svara"), load_card("svara-clone")
    assert (clone.repository, clone.layout) == ("kenpath/svara-tts-voiceclone-beta", "svara")
    assert (clone.voices, clone.sampling) == (svara.voices, svara.sampling)
    with pytest.raises(BadInput, match=r"like: choose .*kokoro, mms, orpheus"):
        load_card(users_card(tmp_path, 'like = "my.toml"'))


@pytest.mark.parametrize(
    ("settings", "warnings"),
    [
        ({}, 1),
        ({"vllm_model": "/models/copy"}, 1),
        ({"vllm_model": "kenpath/svara-tts-voiceclone-beta"}, 0),
        ({"vaak_model": "svara-clone"}, 0),
    ],
)
async def test_only_the_first_clone_on_v1_warns(settings, warnings, caplog):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    async with synthesizer_over(source, **settings) as synthesizer:
        await synthesizer.speak("Hi", Options())
        assert "cloned badly" not in caplog.text
        for _ in range(2):
            await synthesizer.speak("Hi", Options(reference_audio=recording(tone(1.2))))
    warned = [each.message for each in caplog.records if each.levelno == logging.WARNING]
    assert ["svara-clone" in message for message in warned] == [True] * warnings
