"""`frame_ms` and `bit_rate`, on the wire."""

import base64
import json
import socket

import numpy as np
import pytest

from tests.support.bit_rates import bit_rate_of
from tests.support.fakes import ToneEngine, timed_words
from tests.support.servers import SPEECH
from tests.support.signals import decoded, pitch, tone
from tests.support.sockets import REALTIME, STREAM, of, response, send, until

TEXT = "Pay it now.\n\nThank you kindly.\n\nGood bye then."
SILENCES = {"pcm": bytes(2), "f32": bytes(4), "mulaw": b"\xff", "alaw": b"\xd5"}


def uneven(_):
    return np.array_split(tone(0.513), 7)


def http_chunks(server, body):
    """As the server cut them, which an HTTP client does not tell."""
    data, address = json.dumps(body).encode(), server.http.base_url
    head = f"POST {SPEECH} HTTP/1.1\r\nHost: {address.host}\r\nContent-Length: {len(data)}\r\n\r\n"
    with socket.create_connection((address.host, address.port), 30) as connection:
        connection.sendall(head.encode() + data)
        with connection.makefile("rb") as reply:
            assert b" 200 " in reply.readline()
            while reply.readline().strip():
                pass
            while size := int(reply.readline(), 16):
                yield reply.read(size + 2)[:-2]


@pytest.mark.parametrize("form", SILENCES)
@pytest.mark.parametrize(("rate", "frame_ms"), [(8000, 20), (22050, 40), (24000, 1000)])
def test_pieces_are_whole_frames_of_the_same_audio_and_then_silence(serve, form, rate, frame_ms):
    server, silence = serve(ToneEngine(uneven)), SILENCES[form]
    frame = len(silence) * rate * frame_ms // 1000
    plain = server.speak(TEXT, response_format=form, sample_rate=rate).content
    assert len(plain) % frame
    expected = plain + silence * (-len(plain) % frame // len(silence))
    fields = {"response_format": form, "sample_rate": rate, "frame_ms": frame_ms}
    lines = server.speak(TEXT, stream_format="sse", **fields).text.split("data: ")[1:-1]
    events = [base64.b64decode(json.loads(line)["audio"]) for line in lines]
    for pieces in (events, list(http_chunks(server, {"input": TEXT, **fields}))):
        assert len(pieces) > 1
        assert {len(piece) % frame for piece in pieces} == {0}
        assert b"".join(pieces) == expected
    assert server.speak(TEXT, stream=False, **fields).content == expected


def utterance(connection, **config):
    send(connection, "session.config", **config)
    send(connection, "input.text", text=TEXT)
    send(connection, "input.done")
    return until(connection, "session.done")


def test_both_sockets_send_whole_frames(serve):
    server = serve(ToneEngine(uneven))
    with server.socket(STREAM) as connection:
        seen = utterance(connection, sample_rate=8000, frame_ms=20)
    assert {len(each["data"]) % 320 for each in of(seen, "bytes")} == {0}
    output = {"format": {"type": "audio/pcmu"}, "frame_ms": 20}
    with server.socket(REALTIME) as connection:
        send(connection, "response.create", response=response(TEXT, audio={"output": output}))
        deltas = of(until(connection, "response.done"), "response.output_audio.delta")
    assert {len(base64.b64decode(each["delta"])) % 160 for each in deltas} == {0}


def test_times_on_the_text_socket_count_each_sentences_padding(serve):
    with serve(ToneEngine(timed_words)).socket(STREAM) as connection:
        seen = utterance(connection, sample_rate=8000, frame_ms=1000, word_timestamps=True)
        words, sentences = seen[-1]["words"], [b""] * 3
        for each in of(seen, "audio.chunk"):
            sentences[each["sentence_index"]] += base64.b64decode(each["audio_b64"])
        samples = decoded(b"".join(sentences), "pcm")
        assert len(words) == 9
        for index, word in enumerate(words):
            heard = samples[round(8000 * word["start"]) : round(8000 * word["end"])]
            for edge in (heard[:800], heard[-800:]):
                assert pitch(edge, 8000) == pytest.approx(300 + 100 * (index % 3), abs=15)
            for played, last in ((word["start"], index - 1), (word["end"], index)):
                send(connection, "input.cancel", played_ms=1000 * played)
                answer = until(connection, "input.cancelled")[-1]
                assert answer["heard_text"].split() == TEXT.split()[: last + 1]
    segments = seen[-1]["segments"]
    assert [each["start"] for each in segments[1:]] == [each["end"] for each in segments[:-1]]
    assert segments[-1]["end"] == len(samples) / 8000


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"response_format": "wav", "frame_ms": 20}, "pcm, f32, mulaw, alaw"),
        ({"response_format": "pcm", "frame_ms": 0}, "1 to 1000"),
        ({"response_format": "pcm", "frame_ms": 1001}, "1 to 1000"),
        ({"response_format": "pcm", "sample_rate": 22050, "frame_ms": 10}, "multiple of 20"),
        ({"response_format": "mp3", "bit_rate": 320_000}, "144000, 160000"),
        ({"response_format": "pcm", "bit_rate": 64_000}, "none to choose"),
    ],
)
def test_what_cannot_be_given_is_refused_before_any_speech(serve, fields, told):
    engine = ToneEngine()
    server = serve(engine)
    reply = server.speak(**fields)
    with server.socket(STREAM) as connection:
        send(connection, "session.config", **fields)
        (event,) = until(connection, "error")
    assert (reply.status_code, engine.texts) == (400, [])
    for error in (reply.json()["error"], event["error"]):
        assert error["param"] == [*fields][-1]
        assert told in error["message"]


@pytest.mark.parametrize("form", ["mp3", "opus"])
def test_the_route_and_the_text_socket_give_the_bit_rate(serve, form):
    server, fields = serve(ToneEngine()), {"response_format": form, "bit_rate": 24_000}
    with server.socket(STREAM) as connection:
        seen = utterance(connection, **fields)
    first = of(seen[: seen.index(of(seen, "audio.done")[0])], "bytes")
    assert bit_rate_of(b"".join(each["data"] for each in first)) == 24_000
    for stream in (True, False):
        assert bit_rate_of(server.speak(stream=stream, **fields).content) == 24_000


def elevenlabs(rate, kilobits):
    return f"/v1/text-to-speech/en_male?output_format=mp3_{rate}_{kilobits}", {"text": TEXT}


def cartesia(rate, kilobits):
    form = {"container": "mp3", "sample_rate": rate, "bit_rate": 1000 * kilobits}
    return "/tts/bytes", {"transcript": TEXT, "output_format": form}


def sarvam(rate, kilobits, codec="mp3"):
    form = {"output_audio_codec": codec, "output_audio_bitrate": f"{kilobits}k"}
    return "/text-to-speech/stream", {"text": TEXT, "speech_sample_rate": rate, **form}


@pytest.mark.parametrize("vendor", [elevenlabs, cartesia, sarvam])
def test_a_vendors_bit_rate_is_given_or_is_the_nearest_that_the_codec_has(serve, vendor):
    post = serve(ToneEngine()).http.post
    for rate, kilobits in ((44100, 192), (22050, 160), (8000, 64)):
        path, body = vendor(rate, kilobits)
        assert bit_rate_of(post(path, json=body).content) == pytest.approx(1000 * kilobits, 0.01)
    path, body = vendor(8000, 128)  # As Sarvam's clients ask by default on a telephone line.
    assert bit_rate_of(post(path, json=body).content) == pytest.approx(64_000, 0.01)


def test_a_vendors_bit_rate_means_nothing_for_bare_samples(serve):
    path, body = sarvam(8000, 128, "linear16")
    assert serve(ToneEngine()).http.post(path, json=body).status_code == 200
