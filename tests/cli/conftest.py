import io
import json
import logging
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from tests.support.fakes import ToneEngine, backends_over, small_snac
from tests.support.signals import tone
from vaak.cli import main
from vaak.engines.snac.model import CONFIG_24KHZ
from vaak.models.backends import BACKENDS

CARD = """
name = "mine"
engine = "snac_lm"
repository = "weights"
codec = "weights"
licence = "Mine"
layout = "svara"
[sampling]
temperature = 0.3
[voices]
meera = { speaker = "Meera", language = "hi" }
"""


@pytest.fixture
def card(tmp_path):
    (weights := tmp_path / "weights").mkdir()
    narrow = {"encoder_dim": 4, "decoder_dim": 64, "noise": False}
    (weights / "config.json").write_text(json.dumps(CONFIG_24KHZ | narrow))
    torch.save(small_snac().state_dict(), weights / "pytorch_model.bin")
    (tmp_path / "my.toml").write_text(CARD)
    return tmp_path / "my.toml"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in this process and a fresh folder, over a fake engine if one is given."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VAAK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("VAAK_VOICE_DIR", str(tmp_path / "voices"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(logging.root, "handlers", [])

    def run(*arguments, engine=None, stdin=b""):
        if engine:
            for name, backend in backends_over(engine).items():
                monkeypatch.setitem(BACKENDS, name, backend)
        with (
            stdin.open() if isinstance(stdin, Path) else io.TextIOWrapper(io.BytesIO(stdin)) as file
        ):
            monkeypatch.setattr(sys, "stdin", file)
            code = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def speak(run):
    """Narrates a script, in takes that last as long as it is told."""

    def speak(script, *flags, lasting=1, engine=None, name="s.md"):
        if name != "-":
            Path(name).write_text(script)
        Path("r.json").unlink(missing_ok=True)
        engine = engine or ToneEngine(lambda _: [tone(lasting)])
        arguments = "speak", name, "-o", "out.wav", "--report", "r.json", *flags
        result = run(*arguments, engine=engine, stdin=script.encode())
        result.texts = engine.texts
        if Path("r.json").exists():
            result.report = json.loads(Path("r.json").read_text())
            result.phrases = result.report["phrases"]
        return result

    return speak
