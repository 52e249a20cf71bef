"""Real clients, changed only in their base URL. The server's speech is a tone of known length."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path

import openai
import pytest

from tests.support import CACHE
from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH
from tests.support.signals import decoded, tone, wav_header
from tests.support.sockets import REALTIME, of, response, send, until

pytestmark = pytest.mark.slow

CLIENTS, TEXT = Path(__file__).with_name("clients"), "Thank you for calling."
SECONDS = pytest.approx(2.35, abs=0.051)  # 2.3, and up to 0.1 of a codec's padding.
ASKED = {"model": "gpt-4o-mini-tts", "voice": "alloy", "input": TEXT}
KEY = {"authorization": "Bearer key"}
QUIET = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_TELEMETRY": "False",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture
def server(serve):
    engine = ToneEngine(lambda _: [tone(1), 0.05, tone(1.3)])
    yield serve(engine, vaak_api_key="key", vaak_open_lists=True)
    assert set(engine.texts) == {TEXT}


def seconds(data, form="mp3"):
    return len(decoded(data, form)) / 24000


def output(*command, **options):
    done = subprocess.run(
        command, env=os.environ | QUIET, capture_output=True, timeout=300, check=False, **options
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return done.stdout


def test_openai_python_sync_and_streaming(server):
    speech = server.sdk.with_options(api_key="key").audio.speech
    assert seconds(speech.create(**ASKED).content) == SECONDS
    with speech.with_streaming_response.create(**ASKED, response_format="pcm") as reply:
        assert seconds(b"".join(reply.iter_bytes(1024)), "pcm") == SECONDS


async def test_openai_python_async_and_realtime(server):
    sockets = server.url.replace("http", "ws") + "/v1"
    async with openai.AsyncOpenAI(
        base_url=f"{server.url}/v1", websocket_base_url=sockets, api_key="key"
    ) as client:
        assert seconds((await client.audio.speech.create(**ASKED)).content) == SECONDS
        async with client.realtime.connect(model="gpt-realtime") as connection:
            await connection.response.create(response=response(TEXT))
            audio = b""
            while (event := await connection.recv()).type != "response.done":
                if event.type == "response.output_audio.delta":
                    audio += base64.b64decode(event.delta)
    assert seconds(audio, "pcm") == SECONDS


def test_openai_node(server, program, tmp_path):
    (folder := CACHE / "clients" / "node").mkdir(parents=True, exist_ok=True)
    output(
        program("npm"), "install", "--no-audit", "--no-package-lock", "--prefix", folder, "openai@6"
    )
    script = shutil.copy(CLIENTS / "with_node.mjs", folder)
    output(program("node"), script, f"{server.url}/v1", TEXT, tmp_path / "a.mp3")
    assert seconds((tmp_path / "a.mp3").read_bytes()) == SECONDS


def test_livekit_with_its_defaults(server, environment):
    python = environment("livekit", "livekit-plugins-openai~=1.8.0")
    assert float(output(python, CLIENTS / "with_livekit.py", f"{server.url}/v1", TEXT)) == SECONDS


@pytest.mark.parametrize("transport", ["http", "realtime"])
def test_pipecat(server, environment, transport, tmp_path):
    # Not every index has its pinned sentence splitter or its resampler, which 24 kHz never needs.
    loosened = tmp_path / "overrides.txt"
    loosened.write_text('sentencex>=1\npipecat-resampler; sys_platform == "never"')
    wanted = "pipecat-ai[openai,websocket]~=1.19.0"
    python = environment("pipecat", wanted, "--override", loosened)
    heard = output(python, CLIENTS / "with_pipecat.py", f"{server.url}/v1", TEXT, transport)
    assert float(heard) == SECONDS


def test_litellm(server, environment, tmp_path):
    python = environment("litellm", "litellm~=1.114.0")
    output(python, CLIENTS / "with_litellm.py", f"{server.url}/v1", TEXT, tmp_path / "a.mp3")
    assert seconds((tmp_path / "a.mp3").read_bytes()) == SECONDS


@pytest.mark.parametrize("form", ["mp3", "opus", "aac", "flac", "wav"])
def test_curl_piped_into_ffmpeg(server, program, form):
    body = json.dumps(ASKED | {"response_format": form})
    pipe = '"$0" -sSfN "$1" -H "Authorization: Bearer key" -d "$2" | "$3" -i - -ar 24000 -f s16le -'
    pcm = output(
        "bash",
        "-o",
        "pipefail",
        "-c",
        pipe,
        program("curl"),
        server.url + SPEECH,
        body,
        program("ffmpeg"),
    )
    assert seconds(pcm, "pcm") == SECONDS


def test_the_requests_that_open_webui_makes(server):
    voices = {
        each["id"]: each["name"] for each in server.http.get("/v1/audio/voices").json()["voices"]
    }
    assert voices["hi_male"] == "Hindi (Male)"
    assert server.http.get("/v1/audio/models").json()["models"][0]["id"] == "svara"
    markdown = ASKED | {"input": "**Thank you** for [calling](https://example.com). 🙂"}
    assert seconds(server.http.post(SPEECH, json=markdown, headers=KEY).content) == SECONDS


def test_the_requests_that_wyoming_openai_makes(server):
    server.http.headers.update(KEY)
    # It takes an answer from any of these for a sign of some other server.
    assert {server.http.get(f"/v1/{path}").status_code for path in ("test", "readyz")} == {404}
    assert server.http.get("/health").json()["status"] == "ok"
    wav = server.http.post(SPEECH, json=ASKED | {"response_format": "wav"}).content
    header = wav_header(wav[:44])
    assert (header.framerate, wav[40:44], seconds(wav[44:], "pcm")) == (
        24000,
        b"\xff" * 4,
        SECONDS,
    )
    with server.socket(f"{REALTIME}?model=gpt-realtime", additional_headers=KEY) as socket:
        audio = {"output": {"voice": "marin", "format": {"type": "audio/pcm", "rate": 24000}}}
        session = {"type": "realtime", "output_modalities": ["audio"], "tool_choice": "none"}
        send(socket, "session.update", session=session | {"instructions": "Read.", "audio": audio})
        send(socket, "response.create", response=response(TEXT, conversation="none"))
        deltas = of(until(socket, "response.done"), "response.output_audio.delta")
    assert seconds(b"".join(base64.b64decode(each["delta"]) for each in deltas), "pcm") == SECONDS
