"""What a token server is asked, which the miniature cannot show, and answers that go wrong."""

import json
import threading
from contextlib import asynccontextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch

from tests.support import soon
from tests.support.fakes import ScriptedTokens, frames_for, small_snac, spoken
from tests.support.miniature import byte_tokenizer
from tests.support.servers import free_port, synthesizer_over
from vaak import AsyncSpeaker, BadInput, GenerationFailed, ModelUnavailable
from vaak.engines.snac.model import CONFIG_24KHZ
from vaak.engines.snac_lm.remote.client import TokenClient
from vaak.engines.snac_lm.remote.tokens import RemoteTokens
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.segment_job import derive_seed

SPEECH = spoken(frames_for(0, 2))


class MockServer(ThreadingHTTPServer):
    request_queue_size = 512  # Start-up opens a whole batch at once, and the default is 5.


class Recorder(BaseHTTPRequestHandler):
    """Answers as both kinds of server do."""

    def do_GET(self):
        mock = self.server
        mock.loading -= 1
        about = {"model_path": mock.model, "total_slots": 3, "default_generation_settings": {}}
        about["default_generation_settings"]["n_ctx"] = mock.context
        about["data"] = [{"id": mock.model, "max_model_len": mock.context}]
        self.reply(503 if mock.loading >= 0 else 200, json.dumps(about))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(body | {"key": self.headers["authorization"]})
        events = [{"tokens": SPEECH, "stop": False, "choices": [{"token_ids": SPEECH}]}]
        events += [{"stop": True, "choices": [{"token_ids": [], "finish_reason": "stop"}]}]
        self.reply(200, "".join(f"data: {json.dumps(e)}\n\n" for e in self.server.events or events))

    def reply(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    narrow = {"encoder_dim": 4, "decoder_dim": 64, "noise": False}
    (folder / "config.json").write_text(json.dumps(CONFIG_24KHZ | narrow))
    torch.save(small_snac().state_dict(), folder / "pytorch_model.bin")
    byte_tokenizer().save(str(folder / "tokenizer.json"))
    return {"tokenizer_model": str(folder), "snac_model": str(folder), "snac_compile": False}


@asynccontextmanager
async def speaking(files, api="llama.cpp", **state):
    with MockServer(("127.0.0.1", 0), Recorder) as mock:
        usual = {"model": "svara.gguf", "context": 4096, "loading": 0, "events": None, "asked": []}
        vars(mock).update(usual | state)
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{mock.server_port}/v1/"
        settings = {"vaak_token_server": address, "vaak_token_api": api, "vaak_token_key": "k"}
        try:
            async with AsyncSpeaker(**settings, **files, vaak_stall_seconds=5) as speaker:
                yield speaker, mock
        finally:
            mock.shutdown()


async def test_llama_server_is_told_to_sample_as_vllm_does(files):
    async with speaking(files) as (speaker, mock):
        await speaker.speak("Hi <custom_token_2>", normalize=False)
        await speaker.speak("Hi", seed=7, temperature=0.3, top_k=9, min_p=0.1, max_tokens=70)
    usual, chosen = mock.asked[-2:]
    words = b"English (Female): Hi <custom_token_2>"
    assert usual["prompt"] == [128259, 128000, *words, 128009, 128260, 128261, 128257]
    expected = {"temperature": 0.75, "top_p": 0.9, "top_k": 40, "min_p": 0, "repeat_penalty": 1.1}
    expected |= {"repeat_last_n": 4096, "seed": -1, "key": "Bearer k", "cache_prompt": True}
    expected |= {"stop": ["<custom_token_2>", "<custom_token_6>"], "ignore_eos": False}
    expected |= {"logit_bias": [[128001, -100], [128009, -100]]}
    assert usual.items() >= expected.items()
    assert usual["samplers"].index("temperature") < usual["samplers"].index("top_p")
    assert usual["samplers"][:2] == ["penalties", "top_k"]
    expected |= {"temperature": 0.3, "top_k": 9, "min_p": 0.1, "n_predict": 70}
    assert (
        chosen.items() >= (expected | {"seed": derive_seed(7, 0, 0), "cache_prompt": False}).items()
    )


async def test_vllm_is_told_every_value_so_that_its_own_defaults_do_not_count(files):
    async with speaking(files, "vllm", model="team/svara") as (speaker, mock):
        await speaker.speak("The first one. The second one.", seed=7, top_p=0.5, max_tokens=700)
    first, second = mock.asked[-2:]
    expected = {"model": "team/svara", "temperature": 0.75, "top_p": 0.5, "top_k": 40, "min_p": 0}
    expected |= {"repetition_penalty": 1.1, "stop_token_ids": [128258, 128262], "priority": 0}
    expected |= {"logit_bias": {"128001": -100, "128009": -100}}
    assert first.items() >= (expected | {"seed": derive_seed(7, 0, 0)}).items()
    assert (second["priority"], second["seed"]) == (1, derive_seed(7, 1, 0))


async def test_a_server_that_is_loading_is_waited_for(files, caplog):
    async with speaking(files, loading=2) as (speaker, _):
        assert len((await speaker.speak("Hi")).samples) == 2 * 2048
        assert speaker.info.capacity <= 3
    assert caplog.text.count("may be loading its model") == 1


@pytest.mark.parametrize(
    ("api", "last_event", "cause"),
    [
        ("llama.cpp", {"tokens": SPEECH[7:14], "stop": False}, "broke off its answer"),
        ("llama.cpp", {"error": {"message": "Context size has been exceeded."}}, "Context size"),
        ("llama.cpp", {"content": "<custom_token_9>", "stop": False}, "has no token ids"),
        ("llama.cpp", {"tokens": ["<custom_token_9>"], "stop": False}, "has no token ids"),
        ("vllm", {"choices": [{"token_ids": 9}]}, "has no token ids"),
        ("vllm", {"choices": [{"token_ids": [], "finish_reason": "abort"}]}, "with 'abort'"),
    ],
)
async def test_an_answer_that_is_cut_short_never_counts_as_whole(files, api, last_event, cause):
    async with speaking(files, api) as (speaker, mock):
        frame = {"tokens": SPEECH[:7], "stop": False, "choices": [{"token_ids": SPEECH[:7]}]}
        mock.events = [frame, last_event]
        with pytest.raises(GenerationFailed, match=cause):
            await speaker.speak("Hi")


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"model": "/m/Orpheus-3b-FT-Q8_0.gguf"}, "serves Orpheus-3b-FT-Q8_0.gguf, and not svara"),
        ({"context": 256}, "has 256 tokens of context"),
        ({"events": [{"tokens": [*b"Hello"], "stop": False}, {"stop": True}]}, "no well-formed"),
    ],
)
async def test_a_server_with_another_model_is_refused(files, state, cause):
    with pytest.raises(ModelUnavailable, match=f"The token server at http.*{cause}"):
        async with speaking(files, **state):
            pass


@pytest.mark.parametrize(
    ("state", "error"),
    [
        ({"model": None}, None),
        ({"context": float("inf")}, None),
        ({"model": "another.gguf"}, KeyError("tokens")),
        ({"model": "another.gguf"}, ModelUnavailable("does not speak")),
    ],
)
async def test_the_watcher_outlives_a_bad_answer(state, error):
    async def prove(_):
        if error and is_bad:
            raise error

    with MockServer(("127.0.0.1", 0), Recorder) as mock:
        vars(mock).update(usual := {"model": "svara.gguf", "context": 4096, "loading": 0})
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        client = TokenClient(
            Settings.load(vaak_token_server=f"http://127.0.0.1:{mock.server_port}")
        )
        source, is_bad = RemoteTokens(client, await client.describe()), True
        vars(mock).update(state)
        source.watch(prove, seconds=0.001)
        try:
            await soon(lambda: source.outage and "being checked" not in source.outage)
            is_bad = False
            vars(mock).update({} if error else usual)
            await soon(lambda: not source.outage)
        finally:
            await source.aclose()
            mock.shutdown()
    assert source.served.model == mock.model


async def test_a_program_does_not_wait_for_ever_for_a_server_that_is_not_there():
    address = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(ModelUnavailable, match=f"{address} cannot be reached"):
        await AsyncSpeaker(vaak_token_server=address, vaak_stall_seconds=0.1).__aenter__()


@pytest.mark.parametrize("address", ["localhost:8081", "http://me:secret@host", "http://host:x"])
def test_a_wrong_address_is_refused_by_name(address):
    with pytest.raises(BadInput, match="VAAK_TOKEN_SERVER") as raised:
        Settings.load(vaak_token_server=address)
    assert "secret" not in str(raised.value)


async def test_where_few_prompts_run_at_once_a_request_has_one_and_they_bound_the_capacity():
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 12)), rate=400)
    source.concurrency = 2
    async with synthesizer_over(source) as synthesizer:
        assert synthesizer.registry.default.capacity == 2
        async for _ in synthesizer.stream("The first one. The second one.", Options()):
            pass
    assert (len(source.asked), source.most_active) == (2, 1)
