"""First audio on each vendor's route against Vaak's own, side by side, over an instant engine."""

import json
import statistics
import time

from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH, serving

TEXT, ROUNDS = "Thank you for calling us today.", 60
ELEVENLABS = "/v1/text-to-speech/rachel"
CARTESIA = "123e4567-e89b-12d3-a456-426614174000"
RAW = {"container": "raw", "sample_rate": 8000}
SARVAM = {"output_audio_codec": "linear16", "speech_sample_rate": 8000}
OURS = {"response_format": "pcm", "sample_rate": 8000}
BODIES = {
    SPEECH: {"input": TEXT, **OURS},
    "/text-to-speech/stream": {"text": TEXT, "speaker": "priya", **SARVAM},
    f"{ELEVENLABS}/stream?output_format=pcm_8000": {"text": TEXT},
    "/tts/bytes": {"transcript": TEXT, "voice": CARTESIA, "output_format": RAW},
    "/hooks/vapi": {"message": {"text": TEXT, "sampleRate": 8000}},
}
MESSAGES = {
    "/v1/audio/speech/stream": [
        {"type": "session.config", **OURS},
        {"type": "input.text", "text": TEXT},
        {"type": "input.done"},
    ],
    "/text-to-speech/ws": [
        {"type": "config", "data": {"speaker": "priya", **SARVAM}},
        {"type": "text", "data": {"text": TEXT}},
        {"type": "flush"},
    ],
    f"{ELEVENLABS}/multi-stream-input?output_format=pcm_8000": [{"text": TEXT, "flush": True}],
    "/tts/websocket": [{"transcript": TEXT, "voice": CARTESIA, "output_format": RAW}],
}


def over_http(server, path):
    started = time.perf_counter()
    with server.http.stream("POST", path, json=BODIES[path]) as reply:
        pieces = reply.raise_for_status().iter_raw()
        next(pieces)
        waited = time.perf_counter() - started
        list(pieces)
    return waited


def over_a_socket(server, path):
    with server.socket(path) as socket:
        started = time.perf_counter()
        for message in MESSAGES[path]:
            socket.send(json.dumps(message))
        while len(socket.recv(10)) < 1000:  # Only audio is so long.
            pass
        return time.perf_counter() - started


def main():
    waits = {path: [] for path in BODIES | MESSAGES}
    with serving(ToneEngine()) as server:
        for _ in range(ROUNDS):
            for path, times in waits.items():
                times.append((over_http if path in BODIES else over_a_socket)(server, path))
    for path, times in waits.items():
        print(f"{1000 * statistics.median(times):5.1f} ms  {path.partition('?')[0]}")


if __name__ == "__main__":
    main()
