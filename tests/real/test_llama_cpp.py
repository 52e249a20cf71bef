"""The real llama-server on the miniature, as it starts, serves, stalls, dies and comes back."""

import json
import signal

import httpx
import pytest

from tests.support import eventually
from tests.support.lessons import (
    EXTREME_SAMPLING,
    assert_says_a_broken_take_again,
    assert_speaks_every_lesson,
)
from tests.support.miniature import LONG_TEXT
from tests.support.servers import SPEECH, vaak, vaak_serve
from tests.support.token_servers import KEY, llama_server, save_gguf, settings_for

pytestmark = pytest.mark.xdist_group("vllm")  # For the miniature, which is trained once a worker.

LONG = {"input": LONG_TEXT, "response_format": "pcm"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("llama")


@pytest.fixture(scope="module")
def weights(miniature, folder):
    return save_gguf(miniature.model, folder / "miniature.gguf")


@pytest.fixture(scope="module")
def llama():
    with llama_server() as llama:
        yield llama


@pytest.fixture(scope="module")
def env(llama, miniature, folder):
    return settings_for(llama, miniature, folder) | {"VAAK_STALL_SECONDS": "8"}


@pytest.fixture(scope="module")
def server(llama, weights, env):
    def start_late(log):
        eventually(lambda: f"Waiting for the token server at {llama.url}" in log(), 120)
        llama.start("--model", weights, "--parallel", 2)

    with vaak_serve(env=env, meanwhile=start_late) as server:
        yield server


def health(server):
    return server.http.get("/health").json()


def assert_recovers(server):
    eventually(lambda: health(server)["status"] == "ok", 120)
    assert len(server.speak("Good morning.").content) == 4 * 4 * 2048


def test_it_waits_for_the_server_and_then_speaks_as_the_embedded_engine_does(server, miniature):
    report = health(server)
    assert (report["model"], report["engine"]) == ("svara", "llama.cpp")
    assert (report["weights"], report["layout"]) == ("miniature.gguf", "orpheus")
    assert 1 <= report["streams"]["max"] <= 2
    assert_speaks_every_lesson(server, miniature)
    assert server.metric("vaak_audio_seconds_total") > 0
    assert KEY not in server.log()


@pytest.mark.parametrize("extreme", EXTREME_SAMPLING)
def test_it_takes_every_sampling_value_that_we_do(server, extreme):
    assert len(server.speak("Good morning.", **extreme).content) == 4 * 4 * 2048


def test_a_text_token_among_the_codes_harms_one_frame_and_is_reported(server):
    reply = server.speak("Stray token here.", stream=False)
    assert "damaged" in reply.headers["x-vaak-warnings"]


def test_a_take_that_loops_is_said_again(server, miniature):
    assert_says_a_broken_take_again(server, miniature)


def test_a_caller_who_hangs_up_frees_the_slot(server, llama):
    def slots():
        return llama.http.get("/slots").json()

    with server.raw(json.dumps(LONG)) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
        (number,) = [slot["id"] for slot in slots() if slot["is_processing"]]
    eventually(lambda: not slots()[number]["is_processing"])
    assert slots()[number]["next_token"][0]["n_decoded"] < 60 * 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"VAAK_TOKEN_KEY": "another"}, "refuses the key: check VAAK_TOKEN_KEY"),
        ({"VAAK_TOKEN_API": "vllm"}, "does not answer as vllm does"),
    ],
)
def test_a_wrong_setting_is_refused_at_start_up(server, env, change, cause):
    done = vaak("serve", "--port", 0, env=env | change)
    assert cause in done.stderr
    assert done.returncode == 3


def test_the_doctor_and_pull_need_no_weights(server, env):
    done = vaak("doctor", env=env)
    assert "serves miniature.gguf, with 4096 tokens of context in each of 2 slots" in done.stdout
    assert done.returncode == 0
    assert KEY not in done.stdout
    assert vaak("pull", env=env).stdout == "svara is ready\n"


def test_a_stall_is_an_error_and_passes(server, llama):
    llama.process.send_signal(signal.SIGSTOP)
    try:
        reply = server.speak("Good morning.")
        assert "nothing for 8 seconds" in reply.text
        assert reply.status_code == 503
        assert health(server)["error"] == "the token server has given nothing for 8 seconds"
    finally:
        llama.process.send_signal(signal.SIGCONT)
    assert_recovers(server)


def test_a_death_fails_the_stream_and_only_the_right_model_ends_the_outage(
    server, llama, env, miniature, folder, weights
):
    with server.http.stream("POST", SPEECH, json=LONG | {"stream_format": "sse"}) as reply:
        lines, seen = reply.iter_lines(), []
        next(lines)
        llama.process.kill()
        with pytest.raises(httpx.RemoteProtocolError):
            seen.extend(lines)
    assert "The token server broke off its answer." in "".join(seen)
    eventually(lambda: "cannot be reached" in health(server)["error"])
    refused = server.speak("Good morning.")
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "engine_down")
    assert server.http.get("/health").status_code == 503

    llama.start("--model", save_gguf(miniature.model, folder / "chat.gguf", 128_256))
    cause = "serves chat.gguf, which does not speak as svara does"
    eventually(lambda: cause in health(server)["error"])
    fresh = vaak("serve", "--port", 0, env=env)
    assert cause in fresh.stderr
    assert fresh.returncode == 3

    llama.process.kill()
    llama.process.wait()
    llama.start("--model", weights, "--parallel", 1)
    assert_recovers(server)
    assert health(server)["streams"]["max"] == 1
