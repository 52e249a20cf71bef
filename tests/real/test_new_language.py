"""A made-up language, added to a copy of Vaak as one file."""

import shutil
from pathlib import Path

from tests.support import ROOT
from tests.support.servers import vaak
from tests.support.signals import RATE, decoded

FILE = """
like = "hi"
name = "Madeup"
native_name = "ମେଡ"
script = "Oriya"
sentence_marks = "꧉"
[money]
rupee = "ଟଙ୍କା"
[phonology]
drops = "none"
letters = { "अ" = "ɔ" }
"""
TEXT = "ଘର ଭଡ଼ା ₹40 ଅଟେ꧉ ଆପଣ କେମିତି ଅଛନ୍ତି"


def test_it_is_detected_read_and_spoken(tmp_path, kokoro_voices):
    for folder in ("app", "assets"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "assets/languages/zz.toml").write_text(FILE)
    env = {"PYTHONPATH": str(tmp_path / "app"), "VAAK_VOICE_DIR": str(kokoro_voices)}
    env["VAAK_MODEL"] = "kokoro"

    assert "Madeup (Female)" in vaak("voices", env=env).stdout
    read = vaak("text", env=env, stdin=TEXT.encode()).stdout
    assert read.split("\n\n") == ["ଘର ଭଡ଼ା चालीस ଟଙ୍କା ଅଟେ꧉", "ଆପଣ କେମିତି ଅଛନ୍ତି\n"]
    said = vaak("say", TEXT, "-o", tmp_path / "out.wav", env=env)
    assert said.returncode == 0, said.stderr
    assert 2 < len(decoded(Path(tmp_path / "out.wav").read_bytes())) / RATE < 8
