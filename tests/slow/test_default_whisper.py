"""With no Whisper named and no language given, the larger one hears an Indian language."""

from contextlib import closing

import pytest

from vaak.asr.choice import SMALL
from vaak.asr.compare import judge
from vaak.asr.transcriber import Transcriber
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

pytestmark = pytest.mark.slow


async def test_hindi_is_heard_better_than_by_the_small_whisper(monkeypatch, kokoro_voices):
    monkeypatch.delenv("VAAK_ASR_MODEL")
    text = "कृपया लाइन पर बने रहिए, मैं आपकी जानकारी देख रही हूँ।"
    settings = Settings.load(vaak_model="kokoro", vaak_voice_dir=kokoro_voices)
    async with Synthesizer(settings) as synthesizer:
        speech = await synthesizer.speak(text, Options(seed=1))
    heard = []
    for each in (settings, Settings.load(vaak_asr_model=SMALL)):
        with closing(Transcriber(each)) as transcriber:
            heard.append(await transcriber.hear(speech.samples, None))
    assert heard[0].language == "hi"
    default, small = (judge(text, each.text, "hi") for each in heard)
    assert default.status == "passed"
    assert default.error_rate < small.error_rate, (default.heard, small.heard)
