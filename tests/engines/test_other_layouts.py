"""Indic-Speak and Veena: their exact prompts, their limits, and what must not be mixed up."""

import pytest

from tests.support.fakes import ScriptedTokens, byte_prompter, frames_for, spoken
from tests.support.hosts import SVARA_CONFIG
from tests.support.miniature import byte_tokenizer
from tests.support.relatives import (
    AGASTYA,
    KAVYA,
    MAITRI,
    VINAYA,
    VOCABULARIES,
    indic_speak,
    veena,
)
from tests.support.servers import synthesizer_over
from tests.support.signals import recording, tone
from vaak.engines.snac_lm.embedded.footprint import Footprint
from vaak.engines.snac_lm.parts import load_prompter
from vaak.engines.snac_lm.remote.apis import Served
from vaak.engines.snac_lm.remote.suitability import check_served
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.engines.snac_lm.warm_up import NONSENSE, warm_up
from vaak.errors import BadInput, ModelUnavailable
from vaak.models.backends import load_card
from vaak.options import Options
from vaak.settings import Settings
from vaak.tools.doctor.layouts import Score, rank_layouts


def preset(layout, speaker):
    return PresetVoice("a", "A", "en", speaker=speaker, layout=layout)


async def asked_of(model, text="Hi", **options):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    async with synthesizer_over(source, vaak_model=model) as synthesizer:
        await synthesizer.speak(text, Options(**options))
    return source.asked


def test_golden_prompts():
    amit, prompter = preset("indic-speak", "Amit"), byte_prompter("indic-speak")
    opening = [128259, 128000, 156938, *b"Amit", 156939, 10]
    rest = [*b"Hi", 128009, 128260, 128261, 128257]
    assert prompter.prompt("Hi", amit) == opening + rest
    assert prompter.prompt("Hi", amit, "sad") == [*opening, 156940, *b"sad", 156941, 10, *rest]
    prompt = byte_prompter("veena").prompt("Hi", preset("veena", "kavya"))
    assert prompt == [128259, 156940, *b" Hi", 128260, 128261, 128257]


@pytest.mark.parametrize(
    ("model", "options", "prompt"),
    [
        ("indic-speak", {}, indic_speak("Kavya", "Hi")),
        ("indic-speak", {"voice": "onyx", "language": "ta"}, indic_speak("Arun", "Hi")),
        ("indic-speak", {"voice": "itishree"}, indic_speak("Itishree", "Hi")),
        ("indic-speak", {"instructions": "Sound angry"}, indic_speak("Kavya", "Hi", "anger")),
        ("indic-speak", {"style": "helpline"}, indic_speak("Kavya", "Hi", "Customer Care")),
        ("indic-speak", {"style": "formal"}, indic_speak("Kavya", "Hi")),
        ("veena", {"style": "happy"}, veena(KAVYA, "Hi")),
        ("veena", {"voice": "hi_male"}, veena(AGASTYA, "Hi")),
        ("veena", {"voice": "Vinaya"}, veena(VINAYA, "Hi")),
        ("veena", {"voice": "maitri"}, veena(MAITRI, "Hi")),
    ],
)
async def test_a_request_becomes_its_models_prompt(model, options, prompt):
    assert (await asked_of(model, **options))[0]["prompt"] == prompt


async def test_a_styles_tag_goes_before_the_text():
    asked = await asked_of("indic-speak", "<radio>Hi</radio>")
    assert asked[0]["prompt"] == indic_speak("Kavya", "Hi", "AIR style news")


@pytest.mark.parametrize("text", ["<spk_agastya>", "<|speaker>Amit<speaker|>", "<|end_of_speech|>"])
def test_an_added_tokens_name_stays_text(text):
    assert byte_prompter("veena").prompt(text, preset("veena", "kavya")) == veena(KAVYA, text)
    prompt = byte_prompter("indic-speak").prompt(text, preset("indic-speak", "Amit"))
    assert prompt == indic_speak("Amit", text)


@pytest.mark.parametrize(
    ("model", "values"), [("indic-speak", (0.6, 0.9, 50, 1.0)), ("veena", (0.4, 0.9, 50, 1.05))]
)
async def test_each_samples_as_its_makers_do(model, values):
    used = (await asked_of(model))[0]["sampling"]
    assert (used.temperature, used.top_p, used.top_k, used.repetition_penalty) == values


async def test_veena_is_never_asked_for_more_than_its_context():
    asked = await asked_of("veena", "and so the road goes on " * 20)
    assert max(len(each["prompt"]) + each["sampling"].max_tokens for each in asked) == 2048
    assert max(len(each["prompt"]) for each in asked) < 160


@pytest.mark.parametrize("model", VOCABULARIES)
async def test_neither_clones(model):
    with pytest.raises(BadInput, match="cannot clone"):
        await asked_of(model, reference_audio=recording(tone(1.2)))


@pytest.mark.parametrize(("model", "token"), [("indic-speak", "speaker"), ("veena", "spk_kavya")])
async def test_another_models_tokenizer_is_refused(model, token, tmp_path):
    byte_tokenizer().save(str(tmp_path / "tokenizer.json"))
    card = load_card(model).model_copy(update={"tokenizer": str(tmp_path)})
    with pytest.raises(ModelUnavailable, match=f"no token <.?{token}>.*TOKENIZER_MODEL"):
        await load_prompter(card, Settings.load())


@pytest.mark.parametrize(("model", "layout"), [("veena", "orpheus"), ("svara", "indic-speak")])
def test_another_models_layout_is_refused(model, layout):
    with pytest.raises(BadInput, match=f"VAAK_LAYOUT: {model} lacks the tokens of the {layout}"):
        synthesizer_over(ScriptedTokens(list), vaak_model=model, vaak_layout=layout)


async def test_a_failed_warm_up_tries_no_other_models_layout():
    source = ScriptedTokens(lambda *_: spoken([]))
    with pytest.raises(ModelUnavailable, match=NONSENSE):
        await warm_up(source, byte_prompter("veena"), preset("veena", "kavya"), Sampling())
    assert {each["prompt"][1] for each in source.asked} == {KAVYA}


def test_the_doctor_does_not_rank_a_single_layout():
    (finding,) = rank_layouts([Score("veena", [])], "veena")
    assert (finding.status, "only one" in finding.detail) == ("ok", True)


@pytest.mark.parametrize(
    ("model", "served", "remedy"),
    [
        ("svara", "Veena-Q8_0.gguf", "veena"),
        ("svara-clone", "bodhan-ai/indic-speak", "indic-speak"),
        ("veena", "Indic_Speak.gguf", "indic-speak"),
        ("indic-speak", "svara-tts-v1.gguf", "svara"),
        ("indic-speak", "orpheus-indic-speak.gguf", None),
        ("svara", "praveena.gguf", None),
    ],
)
def test_a_token_server_with_a_look_alike_is_refused(model, served, remedy):
    if remedy:
        with pytest.raises(ModelUnavailable, match=f"VAAK_MODEL={remedy}$"):
            check_served(Served(served, 4096), load_card(model))
    else:
        check_served(Served(served, 4096), load_card(model))


def test_an_untied_head_counts_towards_the_memory_needed():
    config = SVARA_CONFIG | {"vocab_size": VOCABULARIES["veena"], "tie_word_embeddings": False}
    assert Footprint.of(config).bytes_held(16, 16, 0) == pytest.approx(2 * 3_783_054_336, rel=1e-4)
