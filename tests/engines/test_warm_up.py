"""The warm-up proves the model, times it, and explains a failure."""

import asyncio

import pytest

from tests.support.fakes import ScriptedTokens, byte_prompter, frames_for, spoken
from tests.support.hosts import A100, H100, L4, SVARA_CONFIG, host
from vaak.engines.snac_lm import token_rate
from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.failures import explain_failure
from vaak.engines.snac_lm.embedded.requirements import advice_for_speed
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.engines.snac_lm.warm_up import warm_up
from vaak.errors import GenerationFailed, ModelUnavailable
from vaak.settings import Settings

SPEECH = spoken(frames_for(0, 10))
VOICE = PresetVoice("a", "A", "en", speaker="A", layout="notebook")
NONSENSE = "warm-up gave no well-formed audio frames"
CORE_FAILED = "Engine core initialization failed. See root cause above."


def launch_on(gpu, **settings):
    return Launch(Settings.load(**settings), SVARA_CONFIG, host(gpu))


async def warmed(source):
    await warm_up(source, byte_prompter(), VOICE, Sampling())


async def test_a_model_may_stop_at_once_now_and_then_but_not_give_nonsense():
    await warmed(ScriptedTokens(lambda _, attempt: SPEECH if attempt == 2 else spoken([])))
    with pytest.raises(ModelUnavailable, match=NONSENSE):
        await warmed(ScriptedTokens(lambda *_: SPEECH[::-1]))


async def test_a_model_that_speaks_only_in_another_layout_is_told_which():
    source = ScriptedTokens(lambda *_: SPEECH * (156939 not in source.asked[-1]["prompt"]))
    with pytest.raises(ModelUnavailable, match="VAAK_LAYOUT=orpheus") as raised:
        await warmed(source)
    assert "FP8" not in explain_failure(raised.value, launch_on(H100))


@pytest.mark.parametrize(
    ("gpu", "settings", "cause", "advice"),
    [
        (H100, {}, NONSENSE, "set VLLM_QUANTIZATION=none and VLLM_KV_CACHE_DTYPE=auto."),
        (L4, {}, CORE_FAILED, "set VLLM_QUANTIZATION=none."),
        (H100, {"vllm_quantization": "none"}, NONSENSE, "set VLLM_KV_CACHE_DTYPE=auto."),
        (A100, {}, NONSENSE, None),
        (A100, {}, CORE_FAILED, None),
        (H100, {}, "Cannot find any model weights", None),
        (H100, {}, "CUDA out of memory in an fp8 kernel", None),
    ],
)
def test_fp8_is_blamed_only_where_it_is_on_and_could_be_the_cause(gpu, settings, cause, advice):
    message = explain_failure(RuntimeError(cause), launch_on(gpu, **settings))
    assert message.startswith(cause)
    assert message.endswith(advice) if advice else "FP8" not in message


class ModelledGpu:
    """On a clock of its own, a step takes `alone` seconds, and `each` more for each stream."""

    context_length = 6144

    def __init__(self, alone, each):
        self.alone, self.each, self.now, self.running, self.prompts = alone, each, 0, 0, set()

    def perf_counter(self):
        return self.now

    async def generate(self, prompt, sampling, seed, urgent, stops):
        assert not stops
        self.prompts.add(tuple(prompt))
        self.running += 1
        await asyncio.sleep(0)
        if self.running:
            self.now += sampling.max_tokens * (self.alone + self.each * (self.running - 1))
            self.running = 0
        yield [0] * sampling.max_tokens


@pytest.mark.parametrize(
    ("alone", "each", "most", "batches", "streams"),
    [
        (0.002, 0.00002, 200, [1, 4, 16, 64, 200], 200),
        (0.005, 0.00025, 200, [1, 4, 16, 64], 25),
        (0.010, 0.0005, 200, [1, 4], 3),
        (0.018, 0.0005, 200, [1, 4], 1),
        (0.002, 0.00002, 1, [1, 2], 2),
    ],
)
async def test_the_token_rate_bounds_the_streams(alone, each, most, batches, streams, monkeypatch):
    gpu = ModelledGpu(alone, each)
    monkeypatch.setattr(token_rate, "time", gpu)
    rates = await token_rate.measure_rates(gpu, Sampling(), most)
    assert (list(rates), rates[1]) == (batches, pytest.approx(1 / alone))
    assert token_rate.streams_in_real_time(rates) == streams
    assert len(gpu.prompts) == batches[-1]  # A shared prefix would make a batch look cheap.


async def test_a_failure_while_timing_keeps_its_cause():
    def script(*_):
        raise GenerationFailed("The card fell out.")

    with pytest.raises(GenerationFailed, match="fell out"):
        await token_rate.measure_rates(ScriptedTokens(script), Sampling(), 4)


@pytest.mark.parametrize(("rate", "warns"), [(81, True), (83, False)])
def test_one_stream_under_real_time_is_a_warning(rate, warns, caplog):
    token_rate.report_rates({1: rate, 4: 60}, advice_for_speed(launch_on(A100)))
    assert ("cannot keep real time" in caplog.text) == warns
    assert ("VLLM_QUANTIZATION=fp8" in caplog.text) == warns
