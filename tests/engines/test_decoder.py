"""The streaming decoder equals the stock one, however streams and frames are mixed."""

import asyncio
import time

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import CACHE
from tests.support.fakes import frames_for, small_snac
from tests.support.miniature import lively_snac
from vaak.engines.snac import graphs, int16
from vaak.engines.snac.decoder import Decoder
from vaak.engines.snac.model import stock_decode
from vaak.engines.snac.pool import DecodePool
from vaak.engines.snac.start import (
    build_decoder,
    choose_dtype,
    fast_dtypes,
    kept_decibels,
    snr,
    worker_count,
)
from vaak.engines.snac.stock import stock_decode_seeded
from vaak.errors import GenerationFailed, ModelUnavailable
from vaak.scheduling import next_batch
from vaak.settings import Settings, usable_cores

# With the miniature's server, which then finds the compiled decoder in the cache.
pytestmark = pytest.mark.xdist_group("vllm")


@pytest.fixture(scope="module")
def snac():
    return lively_snac()


@pytest.fixture(scope="module")
def compiled(snac):
    return build_decoder(snac, Settings.load(snac_dtype="float32"))


def decode_together(decoder, utterances, starts):
    """Stream n has seed n, and joins the batch at step `starts[n]`."""
    streams = [decoder.stream(seed) for seed in range(len(utterances))]
    heard = {stream: [] for stream in streams}
    for step in range(max(starts) + max(map(len, utterances)) + 4):
        for stream, frames, start in zip(streams, utterances, starts, strict=True):
            if 0 <= step - start < len(frames):
                stream.write(frames[step - start])
            elif step - start == len(frames):
                stream.end()
        if batch := [stream for stream in streams if stream.frames]:
            for stream, samples in zip(batch, decoder.step(batch), strict=True):
                heard[stream].append(samples)
    return [np.concatenate(pieces) for pieces in heard.values()]


def assert_exact(decoder, snac, lengths, starts):
    utterances = [frames_for(seed, length) for seed, length in enumerate(lengths)]
    for seed, samples in enumerate(decode_together(decoder, utterances, starts)):
        assert len(samples) == 2048 * lengths[seed]
        assert np.abs(samples - stock_decode_seeded(snac, utterances[seed], seed)).max() < 1e-4


def test_compiled_at_the_real_shape_it_is_exact_at_every_batch_size(compiled, snac):
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_exact(compiled, snac, [9, 8, 7, 6, 5, 3, 2, 1], starts=range(8))


def test_the_compiled_graphs_are_what_runs(compiled):
    with torch.profiler.profile() as profile:
        compiled.decode(frames_for(0, 1))
    names = [event.name for event in profile.events()]
    assert sum(name.startswith("Torch-Compiled Region") for name in names) == 4 + 2
    assert "aten::sin" not in names


def test_without_noise_it_equals_the_untouched_stock_decoder():
    snac, frames = lively_snac(noise=False), frames_for(0, 4)
    assert np.abs(Decoder(snac).decode(frames) - stock_decode(snac, frames)).max() < 1e-4


def test_the_first_samples_leave_after_three_frames(compiled):
    stream, lengths = compiled.stream(), []
    for frame in frames_for(0, 4):
        stream.write(frame)
        lengths += map(len, compiled.step([stream]))
    assert lengths == [0, 0, 1387, 2048]


def test_the_noise_follows_the_seed(compiled):
    one, again, other = (compiled.decode(frames_for(0, 1), seed) for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert np.abs(one - other).max() > 1e-3


NARROW = lively_snac(encoder_dim=4, decoder_dim=64)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 5)), min_size=1, max_size=5))
def test_any_mix_of_starting_running_and_ending_streams_is_exact(mix):
    assert_exact(Decoder(NARROW), NARROW, *zip(*mix, strict=True))


def test_whole_padded_batches_as_a_gpu_runs_them_are_exact():
    decoder = Decoder(NARROW)
    decoder.back_batch = 4
    decoder._step_front = graphs.Padded(dict.fromkeys((1, 4), decoder._step_front))
    decoder._step_back = graphs.Padded(dict.fromkeys((1, 4), decoder._step_back))
    assert_exact(decoder, NARROW, [5, 2, 4], starts=[0, 1, 3])


@pytest.mark.cuda
def test_under_cuda_graphs_it_is_exact(snac):
    decoder = build_decoder(snac, Settings.load(snac_device="cuda"))
    assert_exact(decoder, snac, [9, 8, 7, 6, 5, 3, 2, 1], starts=range(8))


@pytest.mark.parametrize("window", [1, 4, 50])
async def test_the_window_bounds_a_turn_and_never_changes_the_audio(window):
    pool = DecodePool(Decoder(NARROW), 2, window, 60)

    async def decode(seed):
        with pool.stream(seed, lambda: time.monotonic() + 10) as stream:
            for frame in frames_for(seed, 9):
                stream.write(frame)
            stream.end()
            pieces = []
            while (samples := await stream.read()) is not None:
                pieces.append(samples)
        return pieces

    heard = await asyncio.gather(*map(decode, range(5)))
    pool.close()
    assert max(pool.batch_sizes) > 1
    for seed, pieces in enumerate(heard):
        assert max(map(len, pieces)) == min(window, 9) * 2048
        stock = stock_decode_seeded(NARROW, frames_for(seed, 9), seed)
        assert np.abs(np.concatenate(pieces) - stock).max() < 1e-4


async def test_a_failed_step_fails_its_stream_and_spares_the_pool():
    pool = DecodePool(Decoder(small_snac()), 1, 4, 60)

    async def decode(frame):
        with pool.stream(0, time.monotonic) as stream:
            stream.write(frame)
            stream.end()
            return await stream.read()

    with pytest.raises(GenerationFailed, match="decoder failed"):
        await decode((5000,) * 7)
    assert len(await decode((5,) * 7))
    pool.close()


def test_the_unheard_go_first_then_the_nearly_dry_and_the_far_ahead_wait():
    leads = {"far": 5, "dry": 0.1, "new": -60, "easy": 0.6}
    assert next_batch(leads, 8, True) == ["new", "dry"]
    assert next_batch(leads, 1, True) == ["new"]
    assert next_batch({"far": 5, "easy": 0.6}, 8, False) == ["easy", "far"]
    assert next_batch({"far": 5, "easy": 0.6}, 8, True) == []


def test_bfloat16_is_chosen_only_where_it_is_native_and_keeps_40_db():
    def kept(snac):
        return snr(
            *(Decoder(snac, d).decode(frames_for(0, 4), 0) for d in (torch.float32, torch.bfloat16))
        )

    fragile = lively_snac(encoder_dim=4, decoder_dim=64)
    for name, weight in fragile.decoder.named_parameters():
        weight *= 2.5 if name.endswith("original0") else 1
    assert kept(fragile) < 38 < 42 < kept(NARROW)
    assert choose_dtype(NARROW, [torch.bfloat16]) == torch.bfloat16
    assert choose_dtype(fragile, [torch.bfloat16]) == torch.float32
    assert choose_dtype(NARROW, []) == torch.float32


def test_int16_is_chosen_by_rule_keeps_55_db_and_is_refused_with_no_vector_path(snac, monkeypatch):
    settings = Settings.load(vaak_cache_dir=CACHE)
    assert fast_dtypes(settings)[0] == torch.int16
    int16.load_kernel(CACHE)
    assert kept_decibels(snac, torch.int16) > 55
    monkeypatch.setattr(int16, "usable_paths", list)
    assert torch.int16 not in fast_dtypes(settings)
    with pytest.raises(ModelUnavailable, match="AVX2"):
        build_decoder(NARROW, Settings.load(snac_dtype="int16"))


def test_without_a_compiler_it_runs_uncompiled_and_says_so(caplog, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    decoder = build_decoder(NARROW, Settings.load(snac_dtype="float32"))
    assert not decoder.is_compiled
    assert "no C++ compiler" in caplog.text
    assert_exact(decoder, NARROW, [2], [0])


def test_the_pool_leaves_cores_for_the_loop_and_vllm(tmp_path):
    assert [worker_count(Settings.load(), cores) for cores in (1, 2, 16)] == [1, 1, 14]
    assert worker_count(Settings.load(vaak_data_parallel_size=4), 16) == 11
    assert worker_count(Settings.load(snac_workers=3), 16) == 3
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cores(tmp_path) == 1
