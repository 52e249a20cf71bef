"""The plugins, installed without the server's packages, in the real frameworks."""

import json
import threading

import pytest

from tests.slow.test_clients import CLIENTS, output
from tests.support import ROOT
from tests.support.fakes import ToneEngine, timed_words
from tests.support.servers import free_port
from tests.support.signals import quiet, tone

pytestmark = pytest.mark.slow

PLUGINS = ROOT / "integrations"
WORDS = ["आपका", "नया", "बिल", "कल", "शाम", "तक", "आपके", "घर", "के", "पते", "पर", "पहुँच", "जाएगा।"]


@pytest.fixture(params=["livekit", "pipecat"])
def framework(request, environment, tmp_path):
    ours = [f"{PLUGINS}[{request.param}]", "--reinstall-package", "vaak-agents"]
    # Not every index has Pipecat's pinned sentence splitter, or its resampler, which we never need.
    (loosened := tmp_path / "overrides.txt").write_text(
        'sentencex>=1\npipecat-resampler; sys_platform == "never"'
    )
    python = environment(request.param, *ours, "--override", loosened)
    unused = "m = type(sys)('m'); m.Resampler = m.StreamResampler = None"
    unused += "; sys.modules['pipecat_resampler'] = m"
    launch = f"import runpy, sys; {unused}; sys.argv.pop(0); runpy.run_path(sys.argv[0])"
    return request.param, lambda *arguments: output(python, "-c", launch, *arguments).decode()


def test_after_a_barge_in_the_conversation_holds_only_what_was_heard(serve, framework):
    name, run = framework
    server = serve(ToneEngine(timed_words), vaak_api_key="key", vaak_idle_seconds=1)
    closed = f"http://127.0.0.1:{free_port()}"
    result = json.loads(run(CLIENTS / f"{name}_barge_in.py", server.url, " ".join(WORDS), closed))
    heard = result["heard"].split()
    assert heard == WORDS[: len(heard)]
    assert len(heard) == pytest.approx(result["played"] / 0.5, abs=1.2)
    assert 2 <= len(heard) < 7
    assert (result["rates"], result["again"]) == ([8000], pytest.approx(1, abs=0.2))
    if name == "livekit":
        assert result["errors"] == [400, 401, "connection"]
    else:
        assert "nobody" in result["errors"][0]
        assert "Cannot reach" in result["errors"][1]


def test_a_reply_whose_takes_all_break_is_an_error_and_the_next_is_spoken(serve, framework):
    name, run = framework
    engine = ToneEngine(lambda u: [tone(0.5), quiet(3)] if "break" in u.text else [tone(0.5)])
    result = json.loads(run(CLIENTS / f"{name}_failure.py", serve(engine).url))
    assert result == ["Segment 1 failed 3 times: the model fell silent.", "spoken"]
    assert engine.texts == [*["This will break."] * 3, "A fresh start."]


def test_the_example_runs(serve, framework):
    name, run = framework
    printed = run(PLUGINS / "examples" / f"with_{name}.py", serve(ToneEngine(timed_words)).url)
    assert [line.split()[-1] for line in printed.splitlines()] == ["आपका", "बिल", "₹4,599", "है।"]


@pytest.mark.parametrize("framework", ["livekit"], indirect=True)
@pytest.mark.parametrize("is_frozen", [False, True], ids=["stuck engine", "frozen process"])
def test_livekit_gives_up_on_a_silent_server(serve, framework, is_frozen):
    _, run = framework
    thawed = threading.Event()

    def silent(_):
        if is_frozen:
            thawed.wait(60)  # On the server's event loop.
        return [60]

    server = serve(ToneEngine(silent))
    try:
        printed = run(CLIENTS / "livekit_silent_server.py", server.url, str(not is_frozen))
    finally:
        thawed.set()
    assert printed.split() == ["APITimeoutError", "kokoro"]
