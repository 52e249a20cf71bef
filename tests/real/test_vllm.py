"""The real vLLM engine and the real SNAC code, on the miniature."""

import asyncio
import json
import re
import subprocess
from contextlib import aclosing

import psutil
import pytest

from tests.support import eventually
from tests.support.lessons import (
    EXTREME_SAMPLING,
    HINDI,
    assert_is_lesson,
    assert_says_a_broken_take_again,
    assert_speaks_every_lesson,
    say,
)
from tests.support.miniature import LONG_TEXT, STRAY
from tests.support.servers import SPEECH, vaak_serve
from tests.support.signals import decoded
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.errors import GenerationFailed
from vaak.settings import Settings

pytestmark = pytest.mark.xdist_group("vllm")


@pytest.fixture(scope="module")
def server(miniature):
    # Only float32 is exact, and a CPU with bfloat16 would choose that.
    env = miniature.env | {"SNAC_DTYPE": "float32", "VAAK_MAX_STREAMS": "8", "TORCH_LOGS": "dynamo"}
    with vaak_serve(env=env) as server:
        server.log_at_start = server.log()
        yield server


def test_two_folders_are_enough_to_serve_svara(server):
    health = server.http.get("/health").json()
    assert (health["model"], health["engine"], health["head"]) == ("svara", "vllm", "speech")
    assert health["chosen_because"] == "VLLM_MODEL is set"
    assert health["layout"] == "orpheus"
    assert re.fullmatch(r"\d+ a second alone, and \d+ each in a batch of \d", health["token_rate"])
    assert ", compiled" in health["decoder"]
    assert len(server.http.get("/v1/voices").json()["voices"]) == 38


def test_requests_at_once_each_get_the_stock_decode_of_their_own_frames(server, miniature):
    assert_speaks_every_lesson(server, miniature)


def test_curl_streams_hindi(server, miniature):
    body = {"input": HINDI, "voice": "hi_male", "response_format": "f32", "seed": 5}
    audio = subprocess.check_output(["curl", "-sSfN", server.url + SPEECH, "-d", json.dumps(body)])
    assert_is_lesson(decoded(audio, "f32"), miniature, "hindi")


def test_a_stored_voice_speaks_as_its_reference_does(server, miniature):
    voice = server.sdk.audio.voices.create(
        name="Hum",
        audio_sample=miniature.reference,
        consent="c1",
        extra_body={"transcript": "A hum."},
    )
    samples = say(server, "Good morning.", {"id": voice.id}, {})
    assert_is_lesson(samples, miniature, "clone with transcript")


def test_the_speech_head_keeps_text_tokens_out(server, miniature):
    assert_is_lesson(say(server, "Stray token here.", "en_female", {}), miniature, "stray")


def test_a_take_that_loops_is_said_again(server, miniature):
    assert_says_a_broken_take_again(server, miniature)


@pytest.mark.parametrize("extreme", EXTREME_SAMPLING)
def test_vllm_takes_every_sampling_value_that_we_do(server, extreme):
    assert len(server.speak("Good morning.", **extreme).content) == 4 * 4 * 2048


def test_a_client_that_leaves_aborts_its_request_in_vllm(server):
    def counted(name):
        lines = server.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    before = counted("vllm:generation_tokens_total")
    with server.raw(json.dumps({"input": LONG_TEXT, "response_format": "pcm"})) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
    eventually(lambda: server.streams()["live"] == 0)
    server.speak("Good morning.")
    assert counted("vllm:num_requests_running") == 0
    assert 21 + 29 <= counted("vllm:generation_tokens_total") - before < 60 * 7


def test_no_request_has_compiled_anything(server):
    marker = "torchdynamo start tracing"
    assert server.log().count(marker) == server.log_at_start.count(marker) == 2


def test_sigterm_leaves_no_child_and_exits_zero(server):
    children = server.process.children(recursive=True)
    server.process.terminate()
    assert server.process.wait(60) == 0
    assert children
    assert not psutil.wait_procs(children, timeout=30)[1]


@pytest.mark.slow
async def test_the_full_head_layouts_priorities_and_a_dying_core(miniature):
    """Together, because starting an engine takes most of a minute."""
    settings = Settings.load(vaak_speech_head=False)
    settings.export_library_defaults()
    from vaak.engines.snac_lm.embedded.arguments import Launch
    from vaak.engines.snac_lm.embedded.host import describe_host
    from vaak.engines.snac_lm.embedded.tokens import VllmTokens
    from vaak.engines.snac_lm.prompt import Prompter

    launch = Launch(settings, {}, describe_host())
    arguments = launch.engine_arguments(miniature.model, 1) | {"max_num_seqs": 1}
    others = set(psutil.Process().children())
    source, finished = await VllmTokens.start(arguments, 60), []

    def deltas(lesson, urgent=True, most=500):
        return source.generate(
            miniature.prompts[lesson], Sampling(temperature=0, max_tokens=most), None, urgent
        )

    async def tokens(lesson, **options):
        made = [token async for delta in deltas(lesson, **options) for token in delta]
        finished.append(lesson)
        return made

    async with aclosing(source):
        for lesson in ("hindi", "morning", "happy", "clone", "another clone"):
            assert await tokens(lesson) == miniature.tokens(lesson)
        assert await tokens("stray", most=10) == [*miniature.tokens("stray")[:9], STRAY]

        prompter = Prompter(miniature.model / "tokenizer.json")
        for layout, expected in {
            "notebook": miniature.tokens("notebook"),
            "early": [128257, *miniature.tokens("early")],
            "svara": miniature.tokens("svara"),
            "orpheus": miniature.tokens("morning"),
        }.items():
            voice = PresetVoice("a", "A", "en", speaker="English (Female)", layout=layout)
            prompt = prompter.prompt("Good morning.", voice)
            answer = source.generate(prompt, Sampling(temperature=0, max_tokens=99), None, True)
            assert [token async for delta in answer for token in delta] == expected

        unstopped = source.generate(
            prompt, Sampling(temperature=0, max_tokens=40), None, True, stops=()
        )
        assert sum([len(delta) async for delta in unstopped]) == 40

        async with aclosing(deltas("long")) as occupying:
            await anext(occupying)
            waiting = asyncio.gather(tokens("evening", urgent=False), tokens("morning"))
            async for _ in occupying:
                pass
        await waiting
        assert finished[-2:] == ["morning", "evening"]

        stream = deltas("long")
        await anext(stream)
        assert source.failure() is None
        for child in set(psutil.Process().children()) - others:
            if "EngineCor" in child.name():
                child.kill()
        with pytest.raises(GenerationFailed, match="vLLM failed"):
            async for _ in stream:
                pass
        assert "died" in source.failure()
