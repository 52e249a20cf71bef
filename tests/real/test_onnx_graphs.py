"""Each rewritten graph against the plain one."""

import logging

import numpy as np
import onnx
import pytest
from onnx import helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from piper import PiperVoice

from vaak import Speaker
from vaak.engines.blocking.model import in_runs
from vaak.engines.native import instruction_sets
from vaak.engines.onnx.graph import extract
from vaak.engines.onnx.piper import graph as piper_graph
from vaak.engines.onnx.piper.files import PiperFiles
from vaak.engines.onnx.piper.network import PiperGraph
from vaak.engines.onnx.piper.rounding import signal_to_noise
from vaak.engines.onnx.session import Runner, open_session
from vaak.models.backends import load_card
from vaak.settings import Settings
from vaak.tools.bench import piper

pytestmark = pytest.mark.xdist_group("onnx")


def piper_files(speaker):
    return PiperFiles(load_card("piper").source, Settings.load()).fetch(speaker)


def largest_difference(model, stock, text):
    expected, samples = piper.stock_and_own(model, stock, text, may_round=False)
    return np.abs(samples - expected).max()


def inputs_for(stock, text, seed):
    ids = stock.phonemes_to_ids(stock.phonemize(text)[0])
    return {
        "input": np.array([ids]),
        "input_lengths": np.array([len(ids)]),
        "scales": np.array([0.667, 1, 0.8], np.float32),
        "noise": np.random.default_rng(seed).standard_normal(piper_graph.NOISE_LENGTH, np.float32),
    }


def decibels_against_float32(model, config, texts, cache):
    stock = PiperVoice.load(model, config)
    graphs = [PiperGraph(model, cache, may_round) for may_round in (False, True)]
    for seed, text in enumerate(texts):
        inputs = inputs_for(stock, text, seed)
        pieces = [list(graph.speak(inputs, True, Runner())[1]) for graph in graphs]
        yield signal_to_noise(*map(np.concatenate, pieces))


@pytest.mark.parametrize(
    "speaker", ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
)
def test_pipers_rounded_vocoder_keeps_55_db_even_in_quiet_sounds(speaker):
    texts = ["The ferry crossed the river again.", "Shh.", "Hmm...", "Psst, hush.", "Six.", "s"]
    cache = Settings.load().vaak_cache_dir
    decibels = list(decibels_against_float32(*piper_files(speaker), texts, cache))
    assert min(decibels) >= 55
    if instruction_sets() != ["portable"]:
        assert max(decibels) < 100, "nothing was rounded"


def test_a_voice_that_rounding_would_spoil_keeps_those_layers_in_floats(tmp_path):
    source, config = piper_files("en_US-ljspeech-medium")
    model = onnx.load(source)
    weights = {each.name: each for each in model.graph.initializer}
    # The same voice, but one channel inside it is so loud that rounding would lose all the others.
    makers = {node.output[0]: node for node in model.graph.node}
    upsampler = next(node for node in model.graph.node if node.op_type == "ConvTranspose")
    before = makers[makers[upsampler.input[0]].input[0]]
    for name, gain in (before.input[1], 1e4), (before.input[2], 1e4), (upsampler.input[1], 1e-4):
        values = onnx.numpy_helper.to_array(weights[name]).copy()
        values[0] *= gain
        weights[name].CopyFrom(onnx.numpy_helper.from_array(values, name))
    onnx.save(model, odd := tmp_path / "odd.onnx")
    assert min(decibels_against_float32(odd, config, ["Hello there."], tmp_path)) >= 55


@pytest.mark.parametrize("speaker", ["en_US-ljspeech-medium", "en_US-john-medium"])
def test_pipers_banded_attention_gives_the_stock_durations_and_latent(tmp_path, speaker):
    model, config = piper_files(speaker)
    piper_graph.cut(model, tmp_path)
    nodes = onnx.load(tmp_path / "encoder.onnx").graph.node
    assert not [
        node
        for node in nodes
        if node.op_type == "Pad" and node.input[0].endswith(("emb_rel_k", "emb_rel_v"))
    ]
    whole, latent = piper_graph.seeded(model)
    plain = extract(whole, [], [latent, whole.graph.output[1].name]).SerializeToString()
    sessions = open_session(plain), open_session(str(tmp_path / "encoder.onnx"))
    stock = PiperVoice.load(model, config)
    # The first is the shortest that a text can be.
    for seed, text in enumerate(["e", "Hello there.", piper.SENTENCE]):
        expected, given = (each.run(None, inputs_for(stock, text, seed)) for each in sessions)
        np.testing.assert_array_equal(given[1], expected[1])
        np.testing.assert_allclose(given[0], expected[0], atol=1e-4)


@pytest.mark.parametrize("speaker", ["en_US-ljspeech-medium", "en_GB-cori-high"])
def test_pipers_windows_in_floats_give_the_stock_samples(speaker):
    model, config = piper_files(speaker)
    text = "The ferry crossed the river, and then it crossed the river once again."
    assert largest_difference(model, PiperVoice.load(model, config), text) < 1e-4


def test_piper_gives_audio_before_its_sentence_is_made():
    with Speaker("piper") as speaker:
        lengths = [len(chunk.samples) for chunk in speaker.stream(piper.SENTENCE, seed=1)]
    assert lengths[0] < 6000 < 100_000 < sum(lengths)


def with_another_operator(model, path):
    model.graph.node[-1].output[0] = "uncut"
    model.graph.node.append(helper.make_node("Max", ["uncut", "uncut"], ["output"]))
    onnx.save(model, path)


def with_no_kernel_shapes(model, path):
    for node in (each for each in model.graph.node if each.op_type == "Conv"):
        node.attribute.remove(next(each for each in node.attribute if each.name == "kernel_shape"))
    onnx.save(model, path)


def quantised(model, path):
    quantize_dynamic(model, path, weight_type=QuantType.QUInt8)


@pytest.mark.parametrize("change", [with_another_operator, with_no_kernel_shapes, quantised])
def test_a_piper_graph_that_cannot_be_cut_runs_whole_and_the_log_says_so(tmp_path, caplog, change):
    source, config = piper_files("en_US-ljspeech-medium")
    change(onnx.load(source), odd := tmp_path / "odd.onnx")
    with caplog.at_level(logging.WARNING):
        assert largest_difference(odd, PiperVoice.load(odd, config), "Hello there.") < 1e-4
    assert "a whole sentence at a time" in caplog.text


def test_without_a_compiler_piper_still_gives_the_stock_samples_in_windows(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setenv("VAAK_CACHE_DIR", str(tmp_path))
    model, config = piper_files("en_US-ljspeech-medium")
    assert largest_difference(model, PiperVoice.load(model, config), piper.SENTENCE) < 1e-4
    assert "a third slower" in caplog.text


def test_a_run_is_bounded_in_phonemes_and_loses_none():
    sentence = list("abc de, " * 20 + "x" * 200)
    runs = list(in_runs([sentence], 50))
    assert max(map(len, runs)) <= 50
    assert "".join(map("".join, runs)) == "".join(sentence)
    assert "".join(runs[0]).endswith(", ")
