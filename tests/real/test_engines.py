"""One contract, over every engine, through the public library."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.fakes import ScriptedTokens, backends_over, frames_for, spoken
from tests.support.own_models import command_card, vits_card
from tests.support.signals import decoded, rms
from vaak import BadInput, Speaker, VaakError
from vaak.models.backends import BACKENDS

pytestmark = pytest.mark.xdist_group("onnx")

SHORT, TWO = "Good morning.", "The first one is here. And the second."


def seeded_script(text, seed):
    return spoken(frames_for([len(text), seed or 0], 8))


@pytest.fixture(scope="module", params=["piper", "kokoro", "svara", "orpheus", "vits", "command"])
def speaker(request, kokoro_voices, tmp_path_factory):
    """The two SNAC models have a script in vLLM's place here. test_vllm.py has the real one."""
    source = ScriptedTokens(seeded_script, rate=2000, seeded=True)
    write_card = {"vits": vits_card, "command": command_card}.get(request.param)
    model = write_card(tmp_path_factory.mktemp("card")) if write_card else request.param
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(BACKENDS, "snac_lm", backends_over(source)["snac_lm"])
        speaker = Speaker(model, vaak_voice_dir=kokoro_voices)
    with speaker:
        assert speaker.info.model == request.param
        yield speaker


def test_speech_has_sound_timings_and_stats_and_equals_its_stream(speaker, tmp_path):
    speech = speaker.speak(TWO, seed=7)
    assert (speech.samples.dtype, speech.sample_rate, speech.warnings) == (np.float32, 24000, [])
    assert 0.01 < rms(speech.samples) < np.abs(speech.samples).max() <= 1
    assert " ".join(segment.text for segment in speech.segments) == TWO
    assert (
        speech.segments[0].end
        == speech.segments[1].start
        < speech.segments[1].end
        == speech.duration
    )
    assert (
        min(
            speech.stats.prompt_tokens,
            speech.stats.time_to_first_audio,
            speech.stats.stages["engine"],
        )
        > 0
    )
    streamed = np.concatenate([chunk.samples for chunk in speaker.stream(TWO, seed=7)])
    np.testing.assert_allclose(streamed, speech.samples, atol=1e-5)
    speech.save(tmp_path / "a.flac")
    assert len(decoded((tmp_path / "a.flac").read_bytes())) == len(speech.samples)
    assert speech._repr_html_().startswith("<audio controls")


def test_a_seed_repeats_from_many_threads_and_voices_differ(speaker):
    asked = [("en_female", 1), ("Nova", 1), ("en_male", 1), ("en_female", 2)]
    with ThreadPoolExecutor(4) as threads:
        one, again, male, reseeded = threads.map(
            lambda a: speaker.speak(SHORT, a[0], seed=a[1]).samples, asked
        )
    np.testing.assert_allclose(one, again, atol=1e-5)
    assert not np.array_equal(one, male)
    assert np.array_equal(one, reseeded) == (speaker.info.model in ("kokoro", "command"))


def test_a_style_tag_is_never_part_of_the_text(speaker):
    assert speaker.speak(f"{SHORT} <happy>").segments[0].text == SHORT


def test_bad_input_is_refused_by_name(speaker):
    for options, param in (
        ({"voice": "hi_robot"}, "voice"),
        ({"speed": 9}, "speed"),
        ({"sped": 1}, "sped"),
    ):
        with pytest.raises(BadInput) as caught:
            speaker.speak(SHORT, **options)
        assert caught.value.param == param


def test_a_stream_is_cancelled_from_another_thread_or_by_an_exception(speaker):
    stream = speaker.stream(f"{SHORT} " * 500)
    next(stream)
    threading.Thread(target=stream.cancel).start()
    assert len(list(itertools.islice(stream, 100))) < 100
    stream = speaker.stream(f"{SHORT} " * 500)
    with pytest.raises(KeyError):
        for _ in stream:
            raise KeyError
    assert next(stream, None) is None
    assert not speaker._speaker._synthesizer._running


async def test_it_works_under_a_running_loop_and_says_when_it_is_closed():
    threads_before = set(threading.enumerate())
    with Speaker("piper") as speaker:
        assert speaker.speak(SHORT, "EN_us-john-MEDIUM").duration > 0.5
        # Piper would read what is in double brackets as phonemes.
        typed, plain = (speaker.speak(t, normalize=False, seed=1) for t in ("[[cat]]", "((cat))"))
        assert np.array_equal(typed.samples, plain.samples)
    with pytest.raises(VaakError, match="closed"):
        speaker.speak(SHORT)
    assert not [t for t in set(threading.enumerate()) - threads_before if t.name.startswith("vaak")]
