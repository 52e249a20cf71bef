"""The makers' own packages, in the environments that users get, on seeded miniatures."""

import subprocess
from contextlib import aclosing

import numpy as np
import pytest
import pytest_asyncio

from tests.support import CACHE
from tests.support.signals import recording, tone
from tests.support.workers import HERE, heard, utterance
from vaak import AsyncSpeaker, ModelUnavailable
from vaak.core import SAMPLE_RATE, Reference, Voice
from vaak.models.backends import load_backend
from vaak.settings import Settings

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

TEXT = "Hello there."


def cloned(hertz, transcript=None):
    return Voice("clone", "Clone", "en", reference=Reference(tone(1.2, hertz), transcript))


def card_for(model, weights, engine=None):
    card = weights / "card.toml"
    card.write_text(f'like = "{model}"\nengine = "{engine or model}"\nrepository = "{weights}"')
    return str(card)


def build_miniature(model, settings, folder):
    environment = load_backend(model, settings).files.environment
    environment.build()
    script = HERE / "miniatures" / f"small_{model}.py"
    subprocess.run([environment.python, "-I", script, "--build", folder], check=True)
    return folder


class Running:
    def __init__(self, backend, engine):
        self.backend, self.engine = backend, engine

    @classmethod
    async def start(cls, card, settings):
        backend = load_backend(card, settings)
        return cls(backend, await backend.start(backend.presets()[0]))

    async def aclose(self):
        await self.engine.aclose()

    async def take(self, text=TEXT, voice=None, seed=1, **options):
        said = utterance(self.backend, text, voice, seed, **options)
        return await heard(self.engine, said), said.progress

    async def say(self, *arguments, **options):
        samples, progress = await self.take(*arguments, **options)
        assert progress.fault is None
        assert samples.std() > 0
        return samples.tobytes()


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """Only the environments are kept from one run to the next."""
    cache = tmp_path_factory.mktemp("cache")
    (CACHE / "environments").mkdir(parents=True, exist_ok=True)
    (cache / "environments").symlink_to(CACHE / "environments")
    return Settings.load(vaak_cache_dir=cache)


@pytest.fixture(scope="module")
def voxcpms(settings, tmp_path_factory):
    return build_miniature("voxcpm", settings, tmp_path_factory.mktemp("voxcpm"))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def voxcpm(voxcpms, settings):
    async with aclosing(await Running.start(card_for("voxcpm", voxcpms / "good"), settings)) as it:
        yield it


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chatterbox(settings, tmp_path_factory):
    weights = build_miniature("chatterbox", settings, tmp_path_factory.mktemp("chatterbox"))
    card = card_for("chatterbox", weights, "tests.support.workers:SmallChatterboxBackend")
    async with aclosing(await Running.start(card, settings)) as running:
        yield running


async def check_no_voice_leaks(model, **other_options):
    preset, first = await model.say(), await model.say(voice=cloned(200))
    second = await model.say(voice=cloned(300))
    changed = await model.say(**other_options)
    assert len({preset, first, second, changed}) == 4
    assert await model.say() == preset
    assert await model.say(voice=cloned(200)) == first


async def test_chatterbox_lets_no_voice_or_option_reach_the_next_request(chatterbox):
    await check_no_voice_leaks(chatterbox, exaggeration=2, cfg_weight=0)


async def test_chatterbox_says_hindi_and_a_text_of_one_letter(chatterbox):
    assert await chatterbox.say("नमस्ते।") != await chatterbox.say("I")


async def test_chatterbox_reports_a_letter_that_it_lacks(chatterbox):
    _, progress = await chatterbox.take("Søren")
    assert progress.unread == [(1, 2)]


async def test_chatterbox_gives_no_take_that_stops_before_its_text(chatterbox):
    samples, progress = await chatterbox.take("This goes on and on. " * 12)
    assert (progress.fault, samples.any()) == ("budget", False)
    assert progress.longest_text < 130
    samples, progress = await chatterbox.take(TEXT * 3, min_p=1, repetition_penalty=1)
    assert (progress.fault, samples.any()) == ("unfinished", False)


async def test_voxcpm_lets_no_voice_reach_the_next_request(voxcpm):
    await check_no_voice_leaks(voxcpm, description="An old man")


async def test_voxcpm_obeys_each_option_and_a_transcript(voxcpm):
    asked = ({}, {"cfg_value": 5}, {"inference_timesteps": 2}, {"description": "Cheerful"})
    takes = [await voxcpm.say(voice=cloned(200), **each) for each in asked]
    takes += [await voxcpm.say(voice=cloned(200, words)) for words in ("Hum.", "Buzz.")]
    assert len(set(takes)) == 6


async def test_voxcpm_streams_and_is_unharmed_by_a_cancel(voxcpm):
    whole = await voxcpm.say()
    assert len(whole) == 4 * round(0.64 * SAMPLE_RATE)  # The miniature stops after four patches.
    slow = utterance(voxcpm.backend, TEXT, inference_timesteps=100)
    async with aclosing(voxcpm.engine.speak(slow)) as pieces:
        assert 0 < len(await anext(pieces)) <= 0.16 * SAMPLE_RATE
    assert await voxcpm.say() == whole


async def test_voxcpm_clones_a_preset_from_one_sample_on_the_disk(voxcpm, voxcpms, settings):
    hindi = voxcpm.backend.presets()[-1]
    samples = settings.vaak_cache_dir / "designed-voices"
    before = set(samples.glob("*/sample.wav"))
    first = await voxcpm.say("नमस्ते।", hindi)
    await voxcpm.say("धन्यवाद।", hindi, seed=2, cfg_value=3)
    await voxcpm.say("धन्यवाद।", hindi, description="A child")
    (sample,) = set(samples.glob("*/sample.wav")) - before
    sample.write_bytes(recording(tone(1.2, 200)))
    assert await voxcpm.say("नमस्ते।", hindi) != first


async def test_voxcpm_speaks_through_the_library_and_clones_a_stored_voice(
    voxcpms, settings, tmp_path
):
    card, sample = card_for("voxcpm", voxcpms / "good"), recording(tone(2, 200))
    folders = {"vaak_cache_dir": settings.vaak_cache_dir, "vaak_voice_dir": tmp_path}
    async with AsyncSpeaker(card, **folders) as speaker:
        await speaker.add_voice("Asha", sample, transcript="Hum.", language="en")
        stored = await speaker.speak("(Really) it works.", "Asha", seed=1)
        preset = await speaker.speak("(Really) it works.", seed=1)
        plain = await speaker.speak("Really, it works.", seed=1)
    assert stored.duration > 0.3
    assert not np.array_equal(stored.samples, preset.samples)
    assert np.array_equal(preset.samples, plain.samples)


async def test_voxcpm_reports_a_take_that_reaches_its_limit(voxcpms, settings):
    card = card_for("voxcpm", voxcpms / "endless")
    async with aclosing(await Running.start(card, settings)) as endless:
        _, progress = await endless.take("Hi.", cloned(200))
    assert progress.fault == "budget"


async def test_voxcpm_refuses_a_checkpoint_that_lacks_a_part(voxcpms, settings):
    with pytest.raises(ModelUnavailable, match="no weights for residual_lm"):
        await Running.start(card_for("voxcpm", voxcpms / "partial"), settings)
