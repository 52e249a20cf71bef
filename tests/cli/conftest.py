import io
import logging
import sys
from types import SimpleNamespace

import pytest

from vaak.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in this process and a fresh folder, over a fake engine if one is given."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VAAK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("VAAK_VOICE_DIR", str(tmp_path / "voices"))
    monkeypatch.setattr(logging.root, "handlers", [])

    def run(*arguments, engine=None, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        if engine:
            monkeypatch.setattr("vaak.engines.start_engine", engine.start)
        code = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run
