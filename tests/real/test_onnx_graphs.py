"""Each rewritten graph against the plain one."""

import logging

import onnx
import pytest
from onnx import helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from piper import PiperVoice

from vaak import Speaker
from vaak.engines.blocking.model import in_runs
from vaak.engines.onnx.piper.files import PiperFiles
from vaak.models.backends import load_card
from vaak.settings import Settings
from vaak.tools.bench import piper

pytestmark = pytest.mark.xdist_group("onnx")


def piper_files(speaker):
    return PiperFiles(load_card("piper").source, Settings.load()).fetch(speaker)


@pytest.mark.parametrize("speaker", ["en_US-ljspeech-medium", "en_GB-cori-high"])
def test_pipers_windows_give_the_stock_samples(speaker):
    model, config = piper_files(speaker)
    text = "The ferry crossed the river, and then it crossed the river once again."
    assert piper.largest_difference(model, PiperVoice.load(model, config), text) < 1e-4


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
        assert piper.largest_difference(odd, PiperVoice.load(odd, config), "Hello there.") < 1e-4
    assert "a whole sentence at a time" in caplog.text


def test_without_a_compiler_piper_still_gives_the_stock_samples_in_windows(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setenv("VAAK_CACHE_DIR", str(tmp_path))
    model, config = piper_files("en_US-ljspeech-medium")
    assert piper.largest_difference(model, PiperVoice.load(model, config), piper.SENTENCE) < 1e-4
    assert "a third slower" in caplog.text


def test_a_run_is_bounded_in_phonemes_and_loses_none():
    sentence = list("abc de, " * 20 + "x" * 200)
    runs = list(in_runs([sentence], 50))
    assert max(map(len, runs)) <= 50
    assert "".join(map("".join, runs)) == "".join(sentence)
    assert "".join(runs[0]).endswith(", ")
