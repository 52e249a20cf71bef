"""With no Whisper named and no language given, the larger one hears an Indian language."""

from contextlib import closing

import pytest

from vaak.asr.compare import judge
from vaak.asr.transcriber import Transcriber
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

pytestmark = pytest.mark.slow


async def test_hindi_is_recognised_and_heard_well(monkeypatch, kokoro_voices):
    monkeypatch.delenv("VAAK_ASR_MODEL")
    text = "कृपया लाइन पर बने रहिए, मैं आपकी जानकारी देख रही हूँ।"
    settings = Settings.load(vaak_model="kokoro", vaak_voice_dir=kokoro_voices)
    async with Synthesizer(settings) as synthesizer:
        speech = await synthesizer.speak(text, Options(seed=1))
    with closing(Transcriber(settings)) as transcriber:
        heard = await transcriber.hear(speech.samples, None)
    assert heard.language == "hi"
    assert judge(text, heard.text, "hi").error_rate < 0.05, heard.text
