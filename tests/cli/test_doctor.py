"""`vaak doctor --listen`, with a script in the model's place and another in Whisper's."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.cli.conftest import CARD
from tests.support.fakes import ScriptedTokens, frames_for, spoken, text_of
from tests.support.miniature import byte_tokenizer
from vaak.asr.transcriber import Transcriber
from vaak.errors import GenerationFailed
from vaak.tools.doctor.slips import repeats_a_word, says_speaker

SPEECH = spoken(frames_for(0, 2))


def layout_of(prompt):
    if prompt[0] == 128259:
        return "notebook" if 156939 in prompt else "orpheus"
    return "svara" if prompt[-1] == 128257 else "early"


@pytest.fixture(scope="module")
def tokenizer():
    return byte_tokenizer().to_str()


@pytest.fixture
def listen(run, card, monkeypatch, tokenizer):
    """`heard(layout, speaker, text)` is Whisper's answer. Without it, there is no Whisper."""
    Path("weights/tokenizer.json").write_text(tokenizer)
    card.write_text(CARD.replace('"Mine"', '"<script>"'))
    monkeypatch.setattr("vaak.asr.transcriber.is_installed", lambda: False)

    def listen(source, model=card, heard=None):
        async def hear(*_):
            prompt = source.asked[-1]["prompt"]
            return SimpleNamespace(text=heard(layout_of(prompt), *text_of(prompt).split(": ", 1)))

        if heard:
            monkeypatch.setattr(Transcriber, "hear", hear)
        for name in ("VLLM_MODEL", "SNAC_MODEL"):
            monkeypatch.setenv(name, "weights")
        return run("doctor", "--model", model, "--listen", "--language=", engine=source)

    return listen


def ranking(done):
    return re.findall(r"Layout \d, (\w+)", done.out)


def test_it_keeps_secrets_and_a_missing_gpu_is_no_problem_for_piper(run, monkeypatch):
    monkeypatch.setenv("VAAK_API_KEY", "hunter2")
    done = run("doctor", "--model", "piper", "-o", "page.html")
    assert "VAAK_API_KEY" in done.out
    assert "GPU" in done.out
    assert done.code == 0
    assert "hunter2" not in done.out + Path("page.html").read_text()


def test_without_whisper_it_still_tries_every_layout_and_the_decoder(listen):
    done = listen(source := ScriptedTokens(lambda *_: SPEECH))
    assert done.code == 0
    for line in ("note    meera: not verified", "Whisper confirmed no take", "ok      Decoder"):
        assert line in done.out
    assert len({layout_of(request["prompt"]) for request in source.asked}) == 4
    page = Path("vaak-doctor.html").read_text()
    assert page.count("<audio") == 4 * 7
    assert "<script>" not in page


def test_on_svara_it_ranks_the_layouts_in_three_languages(listen, monkeypatch):
    monkeypatch.setattr("vaak.tools.doctor.listen.texts_for", lambda voice: TEXTS[voice.language])

    def heard(layout, speaker, text):
        if layout == "svara":
            return f"{speaker} {text}"
        if layout == "orpheus" and " " not in text:
            return f"{text} {text}"
        return "Something else altogether." if layout == "notebook" else text

    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    done = listen(source, "svara", heard)
    assert ranking(done) == ["early", "orpheus", "notebook", "svara"]
    assert "orpheus (in use): 3 right and 3 wrong of 6 takes (0 of 3 single words" in done.out
    assert re.search(r"svara: 0 right .* 6 say the speaker's name", done.out)
    assert "Set VAAK_LAYOUT=early\n" in done.out
    speakers = {text.partition(" (")[0] for text in source.texts}
    assert speakers == {"English", "Hindi", "Tamil"}


TEXTS = {
    "en": ["Please hold the line while I look up your booking.", "Goodbye."],
    "hi": ["आज मौसम बहुत अच्छा है।", "धन्यवाद।"],
    "ta": ["தயவுசெய்து சிறிது நேரம் காத்திருங்கள்.", "வணக்கம்."],
}


def test_a_tie_goes_to_the_layout_that_is_set(listen, monkeypatch):
    monkeypatch.setenv("VAAK_LAYOUT", "orpheus")
    done = listen(ScriptedTokens(lambda *_: SPEECH), heard=lambda _, speaker, text: text)
    assert (done.code, ranking(done)[0]) == (0, "orpheus")
    assert "7 right and 0 wrong of 7 takes (3 of 3 single words right)" in done.out
    assert "none is better than the one in use, VAAK_LAYOUT=orpheus" in done.out


def test_a_lead_of_one_take_may_be_chance(listen):
    def heard(layout, speaker, text):
        return f"मीरा {text}" if (layout, text) == ("svara", "धन्यवाद।") else text

    done = listen(ScriptedTokens(lambda *_: SPEECH), heard=heard)
    assert "may be chance" in done.out
    assert ranking(done)[-1] == "svara"
    assert "1 of 7 takes say the speaker's name" in done.out


def test_takes_with_no_speech_count_against_their_layout(listen):
    def script(*_):
        return SPEECH if layout_of(source.asked[-1]["prompt"]) == "orpheus" else spoken([])

    done = listen(source := ScriptedTokens(script))
    assert "VAAK_LAYOUT=orpheus" in done.out
    assert done.code == 1
    assert ranking(done)[0] == "orpheus"


def test_a_voice_that_loops_is_a_problem_even_where_whisper_cannot_judge_it(listen):
    done = listen(ScriptedTokens(lambda *_: spoken(frames_for(0, 1) * 40)))
    assert done.code == 1
    assert "problem meera: failed: the model gave no whole take" in done.out
    assert "none gave a right take" in done.out
    assert "VAAK_LAYOUT=" not in done.out


def test_it_writes_its_page_and_ranks_nothing_when_the_engine_dies(listen):
    def script(*_):
        raise GenerationFailed("The card fell out.")

    done = listen(ScriptedTokens(script))
    assert (done.code, ranking(done)) == (1, [])
    assert "The card fell out." in Path("vaak-doctor.html").read_text()


@pytest.mark.parametrize(
    ("speaker", "expected", "heard", "named"),
    [
        ("English (Female)", "Yes.", "English female, yes.", True),
        ("English (Male)", "Yes.", "Mail. Yes.", True),
        ("Hindi (Male)", "नमस्ते", "हिंदी नमस्ते", True),
        ("Hindi (Male)", "नमस्ते", "हिन्दीमेल नमस्ते", True),
        ("Hindi (Female)", "नमस्ते", "फ़ीमेल नमस्ते", True),
        ("Gujarati (Female)", "આભાર", "ગુજરાતી આભાર", True),
        ("Gujarati (Female)", "આભાર", "गुजराती आभार", True),
        ("Tamil (Male)", "வணக்கம்", "தமிழ் வணக்கம்", True),
        ("Punjabi (Male)", "ਧੰਨਵਾਦ", "ਪੰਜਾਬੀ ਧੰਨਵਾਦ", True),
        ("Marathi (Male)", "नमस्कार", "मराठी नमस्कार", True),
        ("leo", "Hello.", "Leo: hello.", True),
        ("leo", "Hello.", "Hello all.", False),
        ("English (Female)", "I teach English.", "I teach English.", False),
        ("Hindi (Male)", "वह कल मिला।", "वह कल मिले", False),
        ("Hindi (Male)", "नमस्ते", "", False),
    ],
)
def test_the_speakers_name_is_heard_in_any_script(speaker, expected, heard, named):
    assert says_speaker(speaker, expected, heard) == named


def test_a_word_is_repeated_only_if_the_text_does_not_repeat_it():
    assert repeats_a_word("Goodbye.", "Goodbye, goodbye!")
    assert not repeats_a_word("धीरे धीरे चलो।", "धीरे-धीरे चलो")
