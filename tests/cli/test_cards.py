"""Users' own model cards."""

from pathlib import Path

import pytest

from tests.cli.conftest import CARD
from tests.support.fakes import ScriptedTokens, frames_for, spoken
from tests.support.signals import recording, tone


def test_a_users_card_needs_no_code_and_stored_voices_work_from_the_command(run, card):
    Path("asha.webm").write_bytes(recording(tone(2, rate=48000), "webm", "libopus", 48000))
    added = run("voices", "--model", card, "add", "Asha", "asha.webm", "--transcript", "नमस्ते")
    assert added.code == 0
    listed = run("voices", "--model", card).out.splitlines()
    assert [line.split()[1:3] for line in listed[1:]] == [["meera", "hi"], ["Asha", "hi"]]
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    for flags in ([], ["--voice", "asha"], ["--reference", "asha.webm", "--transcript", "नमस्ते"]):
        assert run("say", "5", "-o", "a.wav", "--model", card, *flags, engine=source).code == 0
    assert source.texts == ["Meera: पाँच", "नमस्तेपाँच", "नमस्तेपाँच"]
    assert source.asked[1]["prompt"] == source.asked[2]["prompt"]
    assert source.asked[0]["sampling"].temperature == 0.3
    assert run("voices", "remove", "ASHA").code == 0
    assert "Asha" not in run("voices", "--model", card).out


@pytest.mark.parametrize(
    ("right", "wrong", "key"),
    [
        ("licence", "license", "license"),
        ('"svara"', '"llama"', "layout"),
        ('layout = "svara"', "", "layout"),
        ("temperature = 0.3", "temperature = 9", "temperature"),
        ("temperature", "temprature", "sampling.temprature"),
        ('speaker = "Meera", ', "", "voices.meera.speaker"),
        ("[voices]", "[voices", "line 10"),
    ],
)
def test_a_wrong_card_is_refused_by_key(run, right, wrong, key):
    Path("my.toml").write_text(CARD.replace(right, wrong))
    done = run("voices", "--model", "my.toml")
    assert key in done.err
    assert done.code == 2


def test_a_key_of_another_engine_is_refused_and_is_not_taken_from_a_card_that_it_is_like(run):
    lines = 'like = "svara"\nengine = "command"\ncommand = ["true", "{output}"]\n'
    Path("my.toml").write_text(lines)
    assert "hi_female" in run("voices", "--model", "my.toml").out
    Path("my.toml").write_text(lines + 'layout = "svara"')
    assert "layout: there is no such key" in run("voices", "--model", "my.toml").err


def test_the_list_marks_restricted_voices_and_says_once_what_is_restricted(run):
    table, note = run("voices", "--model", "veena,indic-speak").out.split("\n\n")
    assert all(("Restricted: " in row) == ("indic-speak" in row) for row in table.splitlines())
    assert note.startswith("Restricted voices of indic-speak: Hosting it for others needs")
