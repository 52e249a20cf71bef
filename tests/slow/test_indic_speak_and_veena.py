"""The real vLLM and llama-server, on a miniature of each model and in its own layout."""

import json

import pytest
import torch

from tests.support.miniature import lively_snac
from tests.support.relatives import LESSONS, assert_speaks_its_lessons, build_relative
from tests.support.servers import vaak_serve
from tests.support.token_servers import llama_server, save_gguf, settings_for
from vaak.engines.snac.model import CONFIG_24KHZ

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("vllm")]


@pytest.fixture(scope="module", params=LESSONS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def relative(name, tmp_path_factory):
    narrow = {"encoder_dim": 4, "decoder_dim": 64}
    snac, codec = lively_snac(**narrow), tmp_path_factory.mktemp("snac")
    (codec / "config.json").write_text(json.dumps(CONFIG_24KHZ | narrow))
    torch.save(snac.state_dict(), codec / "pytorch_model.bin")
    return build_relative(name, tmp_path_factory.mktemp("relative"), snac, codec)


def test_on_llama_server(name, relative, tmp_path):
    with llama_server() as llama:
        weights = save_gguf(relative.model, tmp_path / f"{name}.gguf")
        llama.start("--model", weights, "--parallel", 2)
        env = settings_for(llama, relative, tmp_path) | {"VAAK_MODEL": name}
        with vaak_serve(env=env) as server:
            assert_speaks_its_lessons(server, name, relative)


def test_on_the_embedded_engine(name, relative):
    """One with each head, as an engine takes most of a minute to start."""
    head = "speech" if name == "veena" else "full"
    env = relative.env | {"VAAK_MODEL": name, "VAAK_SPEECH_HEAD": str(head == "speech")}
    env |= {"SNAC_DTYPE": "float32", "SNAC_COMPILE": "false", "VAAK_MAX_STREAMS": "2"}
    with vaak_serve(env=env) as server:
        assert server.http.get("/health").json()["head"] == head
        assert_speaks_its_lessons(server, name, relative)
