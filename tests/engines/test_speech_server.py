"""The engine `server`, over a server that follows a script."""

import asyncio
import logging
import ssl
import traceback
from contextlib import AsyncExitStack

import numpy as np
import pytest
import trustme

from tests.support import soon
from tests.support.signals import pitch
from tests.support.speech_servers import (
    HANG,
    LAST_CHUNK,
    SPEECH,
    STREAM,
    UNKNOWN,
    begun,
    chunk,
    head,
    pcm,
    scripted_server,
    server_card,
    wav,
    whole,
)
from vaak.core import Span, Utterance, Word
from vaak.engines.speech_server.request import ServerOptions, body_of
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable
from vaak.models.backends import load_backend, load_card
from vaak.options import Options
from vaak.server.errors import as_public_error, error_response
from vaak.settings import Settings
from vaak.synthesis.sound import sound_name

KEY = "sk-7f3a9c1e/5b8d2046"
NOWHERE = "http://127.0.0.1:8000"  # For cards that are only read.


@pytest.fixture
async def server():
    async with scripted_server() as server:
        yield server


def backend_of(folder, url, more="", **settings):
    backend = load_backend(str(server_card(folder, url, more)), Settings.load(**settings))
    backend.watch_seconds = 0.02
    return backend


@pytest.fixture
async def start(server, tmp_path):
    """Gives an engine with `say`. Unless it `is_watched`, the server gets only what a test asks."""
    async with AsyncExitStack() as stack:

        async def start(more="", is_watched=False, **settings):
            backend = backend_of(tmp_path, server.url, more, **settings)
            backend.watch_seconds = 0.02 if is_watched else 3600
            engine = await backend.start(backend.presets()[0])
            stack.push_async_callback(engine.aclose)
            engine.say = lambda **more: engine.speak(utterance(backend.presets()[0], **more))
            server.bodies.clear()
            return engine

        yield start


def utterance(voice, style=None, seed=None, **options):
    words = (Word("Words", Span(0, 5), voice.language, space=""),)
    return Utterance(words, voice, style, seed, ServerOptions(**options))


async def heard(stream):
    return np.concatenate([samples async for samples in stream])


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/audio/speech"])
def test_the_smallest_card_is_an_address_in_any_usual_form(tmp_path, path):
    card = load_card(str(server_card(tmp_path, NOWHERE + path)))
    assert (card.name, card.url) == ("far", f"{NOWHERE}/v1/audio/speech")
    assert body_of(utterance(card.presets()[0]), card) == {
        "input": "Words",
        "response_format": "wav",
        "stream_format": "audio",
    }


@pytest.mark.parametrize(
    ("url", "more", "cause"),
    [
        ("localhost:8000", "", "url: write it as"),
        ("http://localhost:99999", "", "url: write it as"),
        (f"http://me:{KEY}@localhost", "", "url: "),
        ("http://me:7f3a9c@localhost", "", "url: give only the address"),
        (f"{NOWHERE}?key={KEY}", "", "url: give only the address"),
        (NOWHERE, f'key_env = "{KEY}"', "key_env: "),
        (NOWHERE, f'key = "{KEY}"\nkey_file = "key"', "only one of"),
        (NOWHERE, 'fields = { response_format = "mp3" }', "does not go here"),
        (NOWHERE, "fields = { scale = nan }", "fields: "),
        (NOWHERE, 'voices = ["asha"]', "voices: "),
    ],
)
def test_a_wrong_card_is_refused_without_showing_its_key(tmp_path, url, more, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        load_card(str(server_card(tmp_path, url, more)))
    assert "7f3a9c" not in "".join(traceback.format_exception(caught.value))


def test_a_request_beats_a_voice_which_beats_the_card(tmp_path):
    more = """
        model = "maya3"
        fields = { language = "{language}", top_k = 1, top_p = 0.1, stream_format = "" }
        voices.Asha = { language = "mr", fields = { top_k = 2, top_p = 0.2 } }
    """
    card = load_card(str(server_card(tmp_path, NOWHERE, more)))
    assert body_of(utterance(card.presets()[0], "happy", -1, top_p=0.3), card) == {
        "model": "maya3",
        "input": "Words",
        "voice": "Asha",
        "response_format": "wav",
        "language": "mr",
        "top_k": 2,
        "top_p": 0.3,
        "instructions": "happy",
        "seed": 2**63 - 1,
    }


def test_a_requests_instructions_are_sent_whole(tmp_path):
    card = load_card(str(server_card(tmp_path, NOWHERE)))
    own = ServerOptions.of(Options(instructions="Like a cheerful pirate."))
    spoken = utterance(card.presets()[0], "happy", **own.model_dump())
    assert body_of(spoken, card)["instructions"] == "Like a cheerful pirate."


def test_a_sound_is_named_by_its_server_and_fields_and_never_by_the_key(tmp_path):
    def name(url=NOWHERE, more=""):
        card = load_card(str(server_card(tmp_path, url, more)))
        assert KEY not in repr(card) + card.model_dump_json()
        return sound_name(card, [utterance(card.presets()[0])])

    assert name() == name(more=f'key = "{KEY}"') == name(more='key_env = "A"\nconcurrency = 9')
    others = [name(f"{NOWHERE}/b"), name(more='model = "b"'), name(more="fields.a = 1")]
    assert len({name(), *others}) == 4


async def test_audio_is_given_while_the_server_is_still_speaking(server, start):
    engine, go_on = await start(), asyncio.Event()
    assert not engine.streams_sentences(None)
    first = wav(pcm(0.5, 48_000, 2), 48_000, 2, UNKNOWN)
    server.next = [[begun(first), go_on, chunk(pcm(0.5, 48_000, 2)), LAST_CHUNK]]
    stream = engine.say()
    early = await anext(stream)
    assert len(early) and server.open and engine.streams_sentences(None)
    go_on.set()
    samples = np.append(early, await heard(stream))
    assert (len(samples), pitch(samples)) == (24_000, 440)


async def test_closing_the_stream_closes_the_connection(server, start):
    engine = await start()
    server.next = [[STREAM, HANG]]
    stream = engine.say()
    await anext(stream)
    await stream.aclose()
    await soon(lambda: not server.open)
    assert engine.outage() is None


async def test_a_cancel_before_any_audio_closes_it_too_and_frees_its_turn(server, start):
    engine = await start("concurrency = 1")
    server.next = [[HANG]]
    first = asyncio.create_task(heard(engine.say()))
    await soon(lambda: server.open)
    second = asyncio.create_task(heard(engine.say()))
    await asyncio.wait([second], timeout=0.1)
    assert len(server.bodies) == 1
    first.cancel()
    assert len(await second) == 12_000
    await soon(lambda: not server.open)


async def test_a_listener_who_pauses_holds_no_turn_and_is_no_stall(start):
    engine = await start("concurrency = 1")
    paused = engine.say()
    early = await anext(paused)
    assert len(await heard(engine.say())) == len(early) + len(await heard(paused))


@pytest.mark.parametrize(
    "failure",
    [[], [begun(wav(b"", size=UNKNOWN))], *(whole(b"", status=n) for n in (429, 500, 502, 503))],
)
async def test_a_failure_before_audio_is_tried_again(server, start, failure):
    engine = await start()
    server.next = [failure]
    assert len(await heard(engine.say())) == 12_000
    assert len(server.bodies) == 2


async def test_a_busy_server_is_asked_three_times_and_is_no_outage(server, start):
    engine = await start(is_watched=True)
    server.usual = whole({"error": {"code": "overloaded"}}, status=503)
    with pytest.raises(GenerationFailed, match="too busy") as caught:
        await heard(engine.say())
    reply = error_response(as_public_error(caught.value))
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
    assert (len(server.bodies), engine.outage()) == (3, None)


@pytest.mark.parametrize(
    "reply",
    [
        [STREAM],
        [SPEECH[0][:-2000]],
        whole(wav(pcm())[:-2000]),
        [head() + wav(pcm())[:-2000]],
    ],
    ids=["no last chunk", "under its length", "under the WAV's length", "closed early"],
)
async def test_a_reply_that_is_cut_short_fails_and_is_not_said_twice(server, start, reply):
    engine = await start()
    server.next = [reply]
    with pytest.raises(GenerationFailed, match="broke off"):
        await heard(engine.say())
    assert len(server.bodies) == 1


@pytest.mark.parametrize("reply", [[HANG], [STREAM, HANG]], ids=["before audio", "after audio"])
async def test_a_stall_fails_and_is_an_outage(server, start, reply):
    engine = await start(vaak_stall_seconds=1)
    server.next = [reply]
    with pytest.raises(GenerationFailed, match="no audio for 1 seconds"):
        await heard(engine.say())
    assert "no audio for" in engine.outage()
    assert len(server.bodies) == 1
    await soon(lambda: not server.open)


async def test_an_outage_is_seen_with_no_request_and_only_speech_ends_it(server, start):
    engine = await start(is_watched=True)
    seen = len(server.heads)
    await soon(lambda: len(server.heads) > seen + 3)
    assert server.bodies == []  # A healthy server is not made to speak.
    server.stop()
    await soon(lambda: engine.outage() == "the speech server of far cannot be reached")
    server.usual = whole(b"<html>Starting</html>")
    await server.start()
    await soon(lambda: "with text" in engine.outage())
    server.usual = SPEECH
    await soon(lambda: engine.outage() is None)


async def test_one_text_that_breaks_the_server_shuts_nobody_out(server, start, caplog):
    engine = await start(is_watched=True)
    server.usual = lambda body: [STREAM] if body["input"] == "Words" else SPEECH
    with pytest.raises(GenerationFailed):
        await heard(engine.say())
    await soon(lambda: len(server.bodies) == 2 and not server.open)
    assert (engine.outage(), caplog.text) == (None, "")


async def test_an_option_that_the_server_refuses_is_the_callers_mistake(server, start):
    engine = await start()
    server.usual = whole({"error": {"message": "0.1 to 1.5", "param": "temperature"}}, status=400)
    with pytest.raises(BadInput, match="temperature: far does not take"):
        await heard(engine.say(temperature=2))
    with pytest.raises(GenerationFailed, match=r"0\.1 to 1\.5") as caught:
        await heard(engine.say())
    assert "1.5" not in str(as_public_error(caught.value))


@pytest.mark.parametrize("source", ["card", "variable", ".env", "file"])
async def test_the_key_is_sent_from_wherever_it_is_kept(
    server, start, tmp_path, monkeypatch, source
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key").write_text(f"{KEY}\n")
    if source == "variable":
        monkeypatch.setenv("FAR_KEY", KEY)
    (tmp_path / ".env").write_text(f"FAR_KEY={KEY if source == '.env' else 'beaten'}")
    lines = {"card": f'key = "{KEY}"', "file": 'key_file = "key"'}
    await start(lines.get(source, 'key_env = "FAR_KEY"'))
    assert f"authorization: Bearer {KEY}" in server.heads[0]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ('key_env = "FAR_KEY"', "no key in the variable FAR_KEY"),
        ('key_file = "lost"', "Cannot read"),
        ('key = "two\\nlines"', "one word"),
    ],
)
async def test_a_key_that_cannot_be_had_stops_the_start(server, start, more, cause):
    with pytest.raises(ModelUnavailable, match=cause):
        await start(more)
    assert server.heads == []


async def test_a_replaced_key_file_ends_an_outage(server, start, tmp_path):
    (tmp_path / "key").write_text("old")
    engine = await start('key_file = "key"', is_watched=True)
    server.usual = lambda _: SPEECH if KEY in str(server.heads[-1]) else whole(b"", status=401)
    with pytest.raises(GenerationFailed, match="refuses the key"):
        await heard(engine.say())
    assert engine.outage()
    (tmp_path / "key").write_text(KEY)
    await soon(lambda: engine.outage() is None)


@pytest.mark.parametrize(
    "reply",
    [
        whole({"error": {"message": f"Wrong key {KEY}"}}, status=401),
        whole({"error": {"message": f"Saw 'Bearer {KEY}'", "param": KEY}}, status=400),
        whole({"detail": f"{'a ' * 144}{KEY}"}, status=404),
        whole({"error": KEY.replace("/", "%2F")}, status=500),
        whole({"detail": [{"loc": ["body", "voice"], "msg": "No", "input": KEY}]}, status=422),
        whole({"key": KEY}, f"Content-Type: text/{KEY}"),
        [f"Bearer {KEY}\r\n\r\n".encode()],
    ],
)
async def test_a_server_that_echoes_the_key_is_not_quoted(server, start, reply, caplog):
    caplog.set_level(logging.DEBUG, "vaak")
    engine = await start(f'key = "{KEY}"', is_watched=True)
    server.usual = reply
    with pytest.raises(GenerationFailed) as caught:
        await heard(engine.say())
    if caught.value.casts_doubt:
        await soon(engine.outage)
    told = [*traceback.format_exception(caught.value), caught.value.param, engine.outage()]
    assert "7f3a9c" not in f"{told} {engine.info} {caplog.text}"


async def test_neither_a_redirect_nor_a_proxy_gets_the_key(server, start, monkeypatch):
    async with scripted_server() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        engine = await start(f'key = "{KEY}"')
        server.usual = whole(b"", f"Location: {other.url}/v1/audio/speech", status=307)
        with pytest.raises(GenerationFailed, match="redirects"):
            await heard(engine.say())
        assert other.heads == []


async def test_a_certificate_must_be_trusted(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    async with scripted_server(tls) as server:
        backend = backend_of(tmp_path, server.url)
        with pytest.raises(ModelUnavailable, match="certificate that is not trusted"):
            await backend.wait_until_startable()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        await backend.wait_until_startable()
        assert len(server.bodies) == 1


async def test_a_server_waits_for_it_where_a_command_and_the_doctor_say_why_not(
    server, tmp_path, caplog
):
    backend = backend_of(tmp_path, server.url)
    server.stop()
    with pytest.raises(ModelUnavailable, match=f"at {server.url}.* cannot be reached"):
        await backend.start(backend.presets()[0])
    [finding] = await asyncio.to_thread(list, backend.examine())
    assert finding.status == "problem" and finding.detail.endswith("cannot be reached")
    waiting = asyncio.create_task(backend.wait_until_startable())
    await soon(lambda: "cannot be reached" in caplog.text)
    server.next = [whole(b"", status=503)]
    await server.start()
    await waiting
    assert "may be loading" in caplog.text
    [finding] = await asyncio.to_thread(list, backend.examine())
    assert finding.status == "ok"
