import pytest

from vaak.asr.choice import SMALL, TURBO, whisper_for
from vaak.settings import Settings


@pytest.mark.parametrize(
    ("language", "translates", "whisper"),
    [("en", False, SMALL), ("hi", False, TURBO), ("ta", False, TURBO), ("hi", True, SMALL)],
)
def test_the_default_whisper_fits_the_language(monkeypatch, language, translates, whisper):
    monkeypatch.delenv("VAAK_ASR_MODEL")
    assert whisper_for(Settings.load(), language, translates) == whisper


def test_a_whisper_that_is_named_hears_every_language():
    assert whisper_for(Settings.load(vaak_asr_model="base"), "hi") == "base"
