"""What is said of a large model before any of it is fetched."""

import subprocess
import sys

import pytest

from tests.support.planning import segments_by
from vaak.errors import BadInput
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.front_end import FrontEnd
from vaak.tools.doctor.checks import examine


@pytest.fixture
def weightless(tmp_path):
    """A Chatterbox whose folder is empty, so that any attempt to load it fails in another way."""
    card = tmp_path / "empty.toml"
    card.write_text(f'like = "chatterbox"\nrepository = "{tmp_path}"')
    return str(card)


def test_say_refuses_an_option_before_it_loads_the_model(weightless, tmp_path):
    arguments = ["say", "hi", "--model", weightless, "--engine-option", "exaggeration=5"]
    command = [sys.executable, "-m", "vaak", *arguments, "-o", "hi.wav"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert result.returncode and "engine_options.exaggeration" in result.stderr


async def test_so_does_a_request(weightless):
    front_end = FrontEnd(Settings.load(vaak_model=weightless))
    options = Options(engine_options={"exaggeration": 5})
    with pytest.raises(BadInput, match="exaggeration"):
        await segments_by(front_end, "hi", options, downloads=True)


def test_the_doctor_speaks_of_the_model_that_was_named(weightless):
    settings = Settings.load(vaak_model=weightless)
    findings = list(examine(FrontEnd(settings).registry, settings))
    assert "GPU" in [each.subject for each in findings]
    assert "Svara" not in str(findings)
