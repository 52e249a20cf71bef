"""Encoding a recording to clone."""

import asyncio
import threading

import numpy as np
import pytest

from tests.support.fakes import ScriptedTokens, backends_over, frames_for, small_snac, spoken
from tests.support.own_models import command_card
from tests.support.servers import synthesizer_over
from tests.support.signals import recording, tone
from vaak.core import Reference
from vaak.engines.snac import encoder
from vaak.engines.snac.model import stock_encode
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.errors import BadInput
from vaak.models.backends import BACKENDS
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
from vaak.voices.enrollment import Enrollment

FRAMES = frames_for(0, 10)


async def speak(script, text="Hello there, world.", has_listener=False, **options):
    source = ScriptedTokens(script)
    async with (
        synthesizer_over(source) as synthesizer,
        synthesizer.stream(text, Options(**options), has_listener=has_listener) as stream,
    ):
        samples = np.concatenate([chunk.samples async for chunk in stream])
    assert source.active == 0
    return samples, [(each.code, each.action) for each in stream.warnings], source


async def test_a_reference_is_encoded_once_for_every_segment_and_request():
    source, audio = ScriptedTokens(lambda *_: spoken(FRAMES[:1])), recording(tone(2))
    options, passes = Options(reference_audio=audio), []
    with small_snac().encoder.register_forward_hook(lambda *_: passes.append(1)):
        async with synthesizer_over(source) as synthesizer:
            text = "The first sentence. The second sentence."
            await asyncio.gather(*(synthesizer.speak(text, options) for _ in range(3)))
    examples = {tuple(r["prompt"][: r["prompt"].index(128258)]) for r in source.asked}
    assert (len(passes), len(source.asked), len(examples)) == (1, 6, 1)


async def test_the_reference_cache_is_bounded():
    references = encoder.ReferenceEncoder(small_snac())
    for number in range(encoder.CACHED_REFERENCES + 3):
        await references.encode(Reference(tone(0.05, 100 + number)))
    assert len(references._cache) == encoder.CACHED_REFERENCES


async def test_a_reference_that_fills_the_context_is_refused_with_the_numbers():
    source = ScriptedTokens(None)
    source.context_length = 512
    async with synthesizer_over(source) as synthesizer:
        with pytest.raises(BadInput, match=r"takes 4\d\d of the model's 512"):
            await synthesizer.speak("Hello.", Options(reference_audio=recording(tone(5))))
    assert not source.asked


async def test_a_reference_that_nobody_waits_for_is_not_encoded():
    references, passes, held = encoder.ReferenceEncoder(small_snac()), [], threading.Event()
    with small_snac().encoder.register_forward_hook(lambda *_: passes.append(held.wait(30))):
        dropped = [
            asyncio.create_task(references.encode(Reference(tone(0.1, 200 + n)))) for n in range(6)
        ]
        await asyncio.sleep(0.05)
        for task in dropped:
            task.cancel()
        await asyncio.sleep(0.05)
        held.set()
        await references.encode(Reference(tone(0.1)))
    assert len(passes) == 2


async def test_two_engines_clone_from_one_stored_voice(tmp_path):
    program = command_card(tmp_path, ["cp", "{reference}", "{output}"])
    source = ScriptedTokens(lambda *_: spoken(FRAMES))
    backends = BACKENDS | {"snac_lm": backends_over(source)["snac_lm"]}
    settings = Settings.load(vaak_model=f"{program},svara", vaak_voice_dir=tmp_path / "voices")
    async with Synthesizer(settings, backends) as synthesizer:
        voice = await synthesizer.add_voice(Enrollment("Asha", recording(tone(2)), "Hum."))
        files = {path.name for path in (tmp_path / "voices" / voice.id).iterdir()}
        copied = await synthesizer.speak("Hello.", Options(voice="Asha", model="command"))
        await synthesizer.speak("Hello.", Options(voice="Asha", model="svara"))
        samples = synthesizer.router.store.load("Asha").reference.samples
    assert files == {"voice.json", "recording.wav"}
    assert copied.duration == pytest.approx(2, abs=0.1)
    codes = [token for token in source.asked[0]["prompt"] if 128266 <= token < 156938]
    assert codes == frame_tokens(stock_encode(small_snac(), samples))


@pytest.mark.parametrize(
    ("kept", "passes"), [(None, 1), ("{", 2), ('{"codec": "x", "frames": [[0,0,0,0,0,0,0]]}', 2)]
)
async def test_a_stored_voices_codes_outlast_a_restart_and_replace_none(tmp_path, kept, passes):
    if kept:
        (tmp_path / "codes.json").write_text(kept)
    reference, counted = Reference(tone(1), folder=tmp_path), []
    with small_snac().encoder.register_forward_hook(lambda *_: counted.append(1)):
        first = await encoder.ReferenceEncoder(small_snac()).encode(reference)
        second = await encoder.ReferenceEncoder(small_snac()).encode(reference)
    assert first == second
    assert len(counted) == passes
    assert kept in (None, (tmp_path / "codes.json").read_text())
