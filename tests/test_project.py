"""The public surface, and the files that must agree with the code."""

import inspect
import re
import subprocess
import sys

import pytest
import yaml

import vaak
from tests.support import ROOT, eventually
from vaak.errors import BadInput
from vaak.library.keywords import SpeechOptions
from vaak.models.choice import choose_models
from vaak.options import Options
from vaak.settings import Settings

NAMES = {name.upper() for name in Settings.model_fields}
EXAMPLE = dict(re.findall(r"^# ([A-Z_]+)=(.*)$", (ROOT / ".env.example").read_text(), re.M))


def public(thing):
    return {name for name, _ in inspect.getmembers(thing) if not name.startswith("_")}


def test_the_public_names():
    assert vaak.__all__ == [
        *["AsyncSpeaker", "BadInput", "Chunk", "GenerationFailed", "ModelUnavailable"],
        *["Narration", "Speaker", "Speech", "StorageFailed", "VaakError", "Voice"],
    ]
    assert all(inspect.isclass(getattr(vaak, name)) for name in vaak.__all__)
    calls = {"speak", "stream", "narrate", "voices", "add_voice", "remove_voice", "info"}
    assert (public(vaak.Speaker), public(vaak.AsyncSpeaker)) == (
        calls | {"close"},
        calls | {"aclose"},
    )


def test_reading_plain_english_imports_nothing_that_is_slow_and_needless():
    code = "import sys, vaak.cli; vaak.cli.main(['text', '--model', 'piper']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], input="Hello there.", text=True)
    needless = {"av", "babel", "huggingface_hub", "numpy", "rapidfuzz", "wordfreq"}
    assert printed.startswith("Hello there.")
    assert not needless & set(printed.split())


def test_the_library_imports_neither_torch_nor_fastapi():
    code = "import sys, vaak.library.speaker; "
    code += "sys.exit('torch' in sys.modules or 'fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_settings_the_example_compose_and_the_docs_are_in_step():
    assert EXAMPLE.keys() == NAMES
    documented = re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "DEPLOYMENT.md").read_text(), re.M)
    assert sorted(documented) == sorted(NAMES)
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    for name in ("vaak", "vaak-cpu", "vaak-llama"):
        assert services[name]["env_file"] == [{"path": ".env", "required": False}]
        assert services[name]["environment"].keys() - NAMES == {"IDLE_AFTER_FAILED_START"}


def test_a_failed_assertion_in_the_support_code_shows_its_values():
    with pytest.raises(AssertionError, match=r"assert [\d.]+ < [\d.]+"):
        eventually(lambda: False, seconds=0)


def test_every_option_is_documented():
    page = (ROOT / "docs" / "api.md").read_text()
    assert [name for name in Options.model_fields if f"`{name}`" not in page] == []


def test_every_option_is_typed_for_the_library():
    assert SpeechOptions.__annotations__.keys() == Options.model_fields.keys() - {"voice"}


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(
            r"\]\((?!http)([^)#]+)", re.sub(r"`[^`\n]*`", "", page.read_text())
        ):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_example_changes_nothing_whether_copied_uncommented_or_emptied(tmp_path, monkeypatch):
    defaults = Settings.load()
    monkeypatch.chdir(tmp_path)
    uncommented = "\r\n".join(f"{name}={value}" for name, value in EXAMPLE.items())
    for content in ((ROOT / ".env.example").read_text(), uncommented, "=\n".join(NAMES) + "="):
        (tmp_path / ".env").write_text(content)
        assert Settings.load() == defaults
    (tmp_path / ".env").write_bytes("\ufeffAPI_PORT = 9000\r\nlog_level=debug # Loud\r\n".encode())
    assert (Settings.load().api_port, Settings.load().log_level) == (9000, "DEBUG")


@pytest.mark.parametrize(
    "wrong",
    [
        "SNAC_WINDOW_SIZE=30",
        "SNAC_DEVICE=tpu",
        "VLLM_GPU_MEMORY_UTILIZATION=90",
        "VLLM_ENFORCE_EAGER=perhaps",
        "VAAK_VOICE_ALIASES=alloy",
        "VAAK_CORS_ORIGINS=a.example",
        "VAAK_PRONUNCIATIONS=none.txt",
        "VAAK_DRAIN_SECONDS=nan",
    ],
)
def test_a_wrong_value_is_refused_by_name(wrong, monkeypatch):
    name, value = wrong.split("=")
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=name):
        Settings.load()


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({}, "piper"),
        ({"vllm_model": "x"}, "svara"),
        ({"vaak_token_server": "http://localhost:8081"}, "svara"),
        ({"vaak_model": "Kokoro"}, "kokoro"),
    ],
)
def test_which_model_is_chosen_with_no_gpu(settings, model, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert choose_models(Settings.load(**settings))[0][0].lower() == model
