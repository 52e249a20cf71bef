"""A language, added to a copy of Vaak as one file."""

import shutil
from pathlib import Path

import pytest

from tests.support import ROOT
from tests.support.servers import vaak
from tests.support.signals import RATE, decoded

FILE = """
like = "hi"
name = "Madeup"
native_name = "ମେଡ"
script = "Oriya"
telltales = ["ଅଟେ"]
sentence_marks = "꧉"
[money]
rupee = "ଟଙ୍କା"
[phonology]
drops = "none"
letters = { "अ" = "ɔ" }
"""
TEXT = "ଘର ଭଡ଼ା ₹40 ଅଟେ꧉ ଆପଣ କେମିତି ଅଛନ୍ତି"


URDU = """
like = "hi"
name = "Urdu"
native_name = "اردو"
script = "Arabic"
locale = "ur"
full_stop = "۔"
sentence_marks = "؟"
[money]
rupee = "روپے"
[phonology]
"""
URDU_LETTERS = """
[phonology.letters]
"آ" = "aː"
"ا" = "aː"
"ے" = "eː"
"ی" = "iː"
"و" = "oː"
"ں" = "n"
"پ" = "p"
"ک" = "k"
"ہ" = "h"
"ر" = "ɾ"
"س" = "s"
"""
URDU_TEXT = "آپ کا کرایہ ₹۴۰ ہے۔ آپ کیسے ہیں، سر؟"


def with_language(code, file, folder, voices):
    """The environment of a copy of Vaak that has it."""
    for name in ("app", "assets"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / f"assets/languages/{code}.toml").write_text(file)
    return {
        "PYTHONPATH": str(folder / "app"),
        "VAAK_VOICE_DIR": str(voices),
        "VAAK_MODEL": "kokoro",
    }


@pytest.mark.parametrize(
    ("sounds", "how"), [('espeak = "ur"', "kˈeːseː"), (URDU_LETTERS, "kˈiːseː")], ids=["ur", "own"]
)
def test_one_in_a_script_that_is_not_brahmic(tmp_path, kokoro_voices, sounds, how):
    env = with_language("ur", URDU + sounds, tmp_path, kokoro_voices)
    read = vaak("text", "--phonemes", env=env, stdin=URDU_TEXT.encode()).stdout
    first, second = read.split("\n\n")
    assert "آپ کا کرایہ चालीस روپے ہے۔" in first
    assert "caːlˈiːs" in first
    assert f"aːp {how} h" in second
    assert ", s" in second
    assert second.rstrip("/\n").endswith("?")
    said = vaak("say", URDU_TEXT, "--voice", "ur_male", "-o", tmp_path / "out.wav", env=env)
    assert said.returncode == 0, said.stderr
    assert 2 < len(decoded(Path(tmp_path / "out.wav").read_bytes())) / RATE < 8


def test_it_is_detected_read_and_spoken(tmp_path, kokoro_voices):
    env = with_language("zz", FILE, tmp_path, kokoro_voices)
    assert "Madeup (Female)" in vaak("voices", env=env).stdout
    read = vaak("text", env=env, stdin=TEXT.encode()).stdout
    assert read.split("\n\n") == ["ଘର ଭଡ଼ା चालीस ଟଙ୍କା ଅଟେ꧉", "ଆପଣ କେମିତି ଅଛନ୍ତି\n"]
    said = vaak("say", TEXT, "-o", tmp_path / "out.wav", env=env)
    assert said.returncode == 0, said.stderr
    assert 2 < len(decoded(Path(tmp_path / "out.wav").read_bytes())) / RATE < 8
