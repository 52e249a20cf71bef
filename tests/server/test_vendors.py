"""Other vendors' protocols, on the wire. tests/slow has their real clients."""

import base64
import json
import logging

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging, timed_words
from tests.support.signals import decoded, rms, tone, wav_header
from vaak.errors import GenerationFailed
from vaak.server.dialects.vendors.pieces import PieceJoiner

TEXT = "Thank you for calling."
GEORGE = "/v1/text-to-speech/JBFqnCBsd6RMkjVDRZzb"
RAW_8K = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000}
# Each route, its key's header, and a body that asks for TEXT as 16-bit samples at 8 kHz.
ROUTES = [
    (
        "/text-to-speech/stream",
        "api-subscription-key",
        {"text": TEXT, "output_audio_codec": "linear16", "speech_sample_rate": "8000"},
    ),
    (f"{GEORGE}?output_format=pcm_8000", "xi-api-key", {"text": TEXT, "previous_text": "Hi."}),
    (f"{GEORGE}/stream?output_format=pcm_8000", "xi-api-key", {"text": TEXT}),
    ("/tts/bytes", "x-api-key", {"transcript": TEXT, "output_format": RAW_8K}),
    ("/hooks/vapi?voice=en_male", "x-vapi-secret", {"message": {"text": TEXT, "sampleRate": 8000}}),
]


def failing(_):
    return [tone(1), 0.1, GenerationFailed("The engine broke.")]


def talk(socket, *messages, until):
    for message in messages:
        socket.send(json.dumps(message))
    seen = []
    while not seen or not until(seen[-1]):
        seen.append(json.loads(socket.recv(30)))
    return seen


def seconds_at_8k(pieces):
    return sum(len(base64.b64decode(each or "")) for each in pieces) / 16000


@pytest.mark.parametrize(("path", "header", "body"), ROUTES)
def test_each_route_takes_its_own_key_and_gives_the_audio(serve, path, header, body):
    server = serve(ToneEngine(timed_words), vaak_api_key="key")
    assert len(server.http.post(path, json=body, headers={header: "key"}).content) == 2 * 16000
    refused = server.http.post(path, json=body, headers={header: "wrong"})
    assert refused.status_code == (403 if "subscription" in header else 401)
    assert header in refused.text.lower()


def test_errors_have_each_vendors_shape(serve):
    post = serve(ToneEngine()).http.post
    urdu = post("/text-to-speech", json={"text": TEXT, "language_code": "ur-IN"})
    assert (urdu.status_code, urdu.json()["error"]["code"]) == (400, "invalid_request_error")
    assert "'ur-IN' is not known" in urdu.json()["error"]["message"]
    long = post(GEORGE, json={"text": "a" * 50_001}).json()
    assert long["detail"]["status"] == "max_character_limit_exceeded"
    wrong = post("/tts/bytes", json={"transcript": TEXT, "output_format": {"encoding": "x"}}).json()
    assert "encoding" in wrong["message"]
    assert wrong["status_code"] == 400


@pytest.mark.parametrize(
    ("path", "_", "body"), [ROUTES[0], *ROUTES[2:], ("/tts/sse", *ROUTES[3][1:])]
)
def test_a_stream_that_fails_breaks_its_connection(serve, path, _, body):
    with pytest.raises(httpx.RemoteProtocolError):
        serve(ToneEngine(failing)).http.post(path, json=body)


@pytest.mark.parametrize(
    ("speaker", "language", "voice"),
    [
        ("shubh_hi_news", "ta-IN", "ta_male"),
        ("anushka", "mr-IN", "mr_female"),
        ("nobody-known", "bn-IN", "bn_female"),
        ("te_male", "te-IN", "te_male"),
        ("priya", "hi-IN", "hi_male"),
    ],
)
def test_a_vendors_voice_gets_ours_of_that_language_and_gender(serve, speaker, language, voice):
    server = serve(engine := ToneEngine(), vaak_voice_aliases="priya=hi_male")
    body = {"text": "40", "speaker": speaker, "target_language_code": language}
    assert server.http.post("/text-to-speech", json=body).status_code == 200
    assert engine.asked[0].voice.id == voice


def test_sarvams_wav_pace_pitch_and_loudness(serve):
    server = serve(engine := ToneEngine(timed_words), vaak_model="kokoro")

    def wav(**fields):
        reply = server.http.post("/text-to-speech", json={"text": TEXT, **fields}).json()
        return base64.b64decode(reply["audios"][0])

    plain, changed = wav(), wav(pace=2, loudness=0.5, pitch=0.25)
    assert (wav_header(plain).nframes, len(plain)) == (44100, 44 + 2 * 44100)
    assert len(decoded(changed)) == pytest.approx(24000, rel=0.03)
    assert rms(decoded(changed)) == pytest.approx(rms(decoded(plain)) / 2, rel=0.1)
    assert engine.asked[-1].pitch == 2


def test_jambonz_gets_a_type_that_it_decodes(serve):
    body = {
        "language": "hi-IN",
        "voice": "hi_male",
        "type": "ssml",
        "text": "<speak>दो शब्द</speak>",
    }
    reply = serve(engine := ToneEngine(timed_words)).http.post("/hooks/jambonz", json=body)
    assert (reply.headers["content-type"], engine.texts) == ("audio/mpeg", ["दो शब्द"])
    assert len(decoded(reply.content, "mp3")) == pytest.approx(25000, abs=1500)


@pytest.mark.parametrize("route", ["with-timestamps", "stream/with-timestamps"])
def test_the_characters_of_an_alignment_are_the_text(serve, route):
    text = "Pay  ₹40 **now**!"
    reply = serve(ToneEngine(timed_words)).http.post(f"{GEORGE}/{route}", json={"text": text})
    found = [each["alignment"] for each in map(json.loads, reply.iter_lines()) if each["alignment"]]
    assert "".join(letter for each in found for letter in each["characters"]) == text
    starts = [start for each in found for start in each["character_start_times_seconds"]]
    assert (starts[text.index("₹")], starts[text.index("now")]) == (0.5, 1.5)


def test_the_shared_lists_keep_our_shape_without_elevenlabs_header(serve):
    get, theirs = serve(ToneEngine()).http.get, {"xi-api-key": "any"}
    assert get("/v1/models").json()["data"][0]["id"] == "svara"
    assert get("/v1/models", headers=theirs).json()[0]["model_id"] == "svara"
    assert "category" not in get("/v1/voices").json()["voices"][0]
    assert get("/v1/voices", headers=theirs).json()["voices"][0]["category"] == "premade"
    assert get("/v1/voices/JBFqnCBsd6RMkjVDRZzb").json()["labels"]["gender"] == "male"


@pytest.mark.parametrize(
    ("pads_marks", "pieces", "text"),
    [
        (True, ["₹1, ", "25, ", "000. ", "50 ", "by ", "5: ", "30 "], "₹1,25,000.50 by 5:30 "),
        (True, ["Take ", "1, ", " ", "2 "], "Take 1,  2 "),
        (True, ["It ", "is ", "40. ", "Pay "], "It is 40. Pay "),
        (False, ["10, ", "20, ", "Rs ", "1, ", "250 "], "10, 20, Rs 1,250 "),
        (False, ["It is due this month.", "Shall I pay?"], "It is due this month. Shall I pay?"),
        (False, ["Your total is 40.", "2 items are late."], "Your total is 40. 2 items are late."),
        (False, ["ठीक है।", "आप"], "ठीक है। आप"),
        (False, ["1", ".", "5", " at example", ".", "com"], "1.5 at example.com"),
    ],
)
def test_pieces_are_joined_as_they_were_written(pads_marks, pieces, text):
    assert "".join(map(PieceJoiner(pads_marks).push, pieces)) == text


def test_elevenlabs_socket_keeps_an_amount_whole_and_closes_normally(serve):
    server = serve(engine := ToneEngine(timed_words))
    with server.socket(f"{GEORGE}/stream-input?output_format=pcm_8000") as socket:
        pieces = [{"text": each} for each in (" ", "₹1, ", "250. ", "50 ", "")]
        seen = talk(socket, *pieces, until=lambda message: message["isFinal"])
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
    assert engine.texts == ["one thousand two hundred and fifty rupees fifty paise"]
    assert (seconds_at_8k(each["audio"] for each in seen), closed.value.rcvd.code) == (4.5, 1000)


def test_elevenlabs_sockets_never_end_normally_after_a_failure(serve):
    server = serve(ToneEngine(failing))
    with server.socket(f"{GEORGE}/stream-input") as socket:
        talk(socket, {"text": TEXT}, {"text": ""}, until=lambda message: "message" in message)
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
    assert closed.value.rcvd.code == 1011
    with server.socket(f"{GEORGE}/multi-stream-input") as socket:
        whole = {"text": TEXT, "context_id": "a", "close_context": True}
        seen = talk(
            socket, {"text": ""}, whole, {"close_socket": True}, until=lambda m: "error" in m
        )
        assert (seen[-1]["contextId"], list(socket)) == ("a", [])
    with pytest.raises(InvalidStatus, match="400"):
        server.socket(f"{GEORGE}/stream-input?output_format=ogg")


@pytest.mark.parametrize(("query", "start"), [("", 300), ("?sync_alignment=true", 1300)])
def test_socket_times_count_from_the_last_alignment_unless_they_are_synced(serve, query, start):
    with serve(ToneEngine(timed_words)).socket(f"{GEORGE}/multi-stream-input{query}") as socket:
        whole = {"text": "Good morning. Welcome aboard.", "context_id": "a", "close_context": True}
        seen = talk(socket, whole, until=lambda each: each["isFinal"])
    alignments = [each["alignment"] for each in seen if each.get("alignment")]
    second = next(each for each in alignments if each["chars"][0] == "W")
    assert second["charStartTimesMs"][0] == pytest.approx(start, abs=20)


def test_a_second_close_stops_an_elevenlabs_context(serve):
    server = serve(engine := ToneEngine(hanging))
    close = {"context_id": "a", "close_context": True}
    with server.socket(f"{GEORGE}/multi-stream-input") as socket:
        talk(socket, {"text": TEXT, "context_id": "a"}, close, until=lambda each: each["audio"])
        talk(socket, close, until=lambda each: each["isFinal"])
        assert engine.active == 0


def test_sarvams_socket_speaks_each_flush_and_reports_a_wrong_config(serve):
    server = serve(engine := ToneEngine(timed_words))
    config = {"speech_sample_rate": "8000", "output_audio_codec": "linear16", "dict_id": None}
    texts = [
        {"type": "text", "data": {"text": each}} for each in ("Due this month.", "Shall I pay?")
    ]
    with server.socket("/text-to-speech/ws?send_completion_event=True") as socket:
        for _ in range(2):
            messages = (
                {"type": "config", "data": config},
                *texts,
                {"type": "ping"},
                {"type": "flush"},
            )
            *audio, _ = talk(socket, *messages, until=lambda each: each["type"] == "event")
            assert seconds_at_8k(each["data"]["audio"] for each in audio) == pytest.approx(
                3.3, 0.02
            )
        (error,) = talk(socket, {"type": "config", "data": {"pace": 9}}, until=bool)
    assert (error["type"], error["data"]["code"]) == ("error", 400)
    assert engine.texts == ["Due this month.", "Shall I pay?"] * 2


def cartesia(transcript, **fields):
    return {"transcript": transcript, "context_id": "a", "output_format": RAW_8K, **fields}


def test_cartesias_word_times_run_on_across_a_flush(serve, caplog):
    caplog.set_level(logging.DEBUG, "vaak")
    server = serve(ToneEngine(timed_words), vaak_api_key="secret")
    first = cartesia("One two", add_timestamps=True, flush=True, **{"continue": True})
    with server.socket("/tts/websocket?api_key=secret") as socket:
        seen = talk(socket, first, cartesia("three"), until=lambda each: each["done"])
    times = [each["word_timestamps"] for each in seen if each["type"] == "timestamps"]
    assert [start for each in times for start in each["start"]] == [0, 0.5, 1]
    assert [each["flush_id"] for each in seen if each["type"] == "flush_done"] == [1]
    assert seconds_at_8k(each.get("data") for each in seen) == 1.5
    eventually(lambda: "route=/tts/websocket " in caplog.text)
    assert "secret" not in caplog.text


def test_cartesias_cancel_frees_the_engine_and_its_error_is_not_done(serve):
    server = serve(engine := ToneEngine(hanging))
    with server.socket("/tts/websocket") as socket:
        talk(socket, cartesia(TEXT), until=lambda each: each["type"] == "chunk")
        socket.send(json.dumps({"context_id": "a", "cancel": True}))
        eventually(lambda: engine.active == 0)
        engine.play = failing
        seen = talk(socket, cartesia(TEXT, flush=True), until=lambda each: each["type"] == "error")
        with pytest.raises(TimeoutError):
            socket.recv(0.3)
    assert not any(each["done"] for each in seen)
