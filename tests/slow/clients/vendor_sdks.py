"""The three SDKs, at 8 kHz. Prints the seconds of audio, the word times and the errors."""

import base64
import json
import sys

from cartesia import AuthenticationError, Cartesia
from elevenlabs import ElevenLabs
from elevenlabs.core import ApiError
from sarvamai import ForbiddenError, SarvamAI, SarvamAIEnvironment

URL, TEXT = sys.argv[1:]
SOCKET_URL = URL.replace("http", "ws")
seconds, starts, errors = {}, {}, {}


def count(name, pieces):
    data = b"".join(base64.b64decode(e) if isinstance(e, str) else e for e in pieces)
    seconds[name] = (len(data) - 44 * data.startswith(b"RIFF")) / 16000


def refused(name, kind, call):
    try:
        call()
    except kind as error:
        errors[name] = error.status_code


def sarvam():
    place = SarvamAIEnvironment(base=URL, creative=URL, production=SOCKET_URL)
    client = SarvamAI(api_subscription_key="key", environment=place)
    asked = {"language_code": "en-IN", "speaker": "shubh", "speech_sample_rate": 8000}
    bare = asked | {"output_audio_codec": "linear16"}
    count("sarvam", client.text_to_speech.convert(text=TEXT, **asked).audios)
    count("sarvam stream", client.text_to_speech.convert_stream(text=TEXT, **bare))
    for is_interrupted in (True, False):
        with client.text_to_speech_streaming.connect(send_completion_event="true") as socket:
            socket.configure(
                "en-IN", "shubh", speech_sample_rate=8000, output_audio_codec="linear16"
            )
            socket.convert(TEXT)
            socket.flush()
            pieces = []
            while (message := socket.recv()).type == "audio" and not is_interrupted:
                pieces.append(message.data.audio)
    count("sarvam socket", pieces)
    wrong = SarvamAI(api_subscription_key="wrong", environment=place).text_to_speech
    refused("sarvam", ForbiddenError, lambda: wrong.convert(text=TEXT, **asked))


def elevenlabs():
    client = ElevenLabs(api_key="key", base_url=URL)
    speech, voice = client.text_to_speech, client.voices.search(search="English").voices[0].voice_id
    assert client.models.list()[0].can_do_text_to_speech
    asked = {"text": TEXT, "output_format": "pcm_8000"}
    if URL.startswith("https"):  # Its socket always uses TLS.
        tokens = iter(["₹1", ",", "250", ".", "50", " by", " 5", ":", "30"])
        count("socket", speech.convert_realtime(voice, text=tokens, output_format="pcm_8000"))
        return
    next(interrupted := speech.stream(voice, **asked))
    interrupted.close()
    count("elevenlabs", speech.convert(voice, **asked))
    count("elevenlabs stream", speech.stream(voice, **asked))
    for name, replies in {
        "elevenlabs times": [speech.convert_with_timestamps(voice, **asked)],
        "elevenlabs stream times": list(speech.stream_with_timestamps(voice, **asked)),
    }.items():
        count(name, [each.audio_base_64 for each in replies])
        alignments = [each.alignment for each in replies if each.alignment]
        times = [time for each in alignments for time in each.character_start_times_seconds]
        starts[name] = [time for n, time in enumerate(times) if f" {TEXT}"[n] == " "]
    wrong = ElevenLabs(api_key="wrong", base_url=URL).text_to_speech
    refused("elevenlabs", ApiError, lambda: list(wrong.convert(voice, **asked)))


def cartesia():
    def collect(name, events):
        events = list(events)
        # What was on its way when a context was cancelled is given to the next.
        events = [each for each in events if each.context_id == events[-1].context_id]
        count(name, [each.data for each in events if each.type == "chunk"])
        times = [each.word_timestamps for each in events if each.type == "timestamps"]
        starts[name] = [start for each in times for start in each.start]

    client = Cartesia(api_key="key", base_url=URL, websocket_base_url=SOCKET_URL)
    asked = {
        "model_id": "sonic-3",
        "voice": {"mode": "id", "id": "a0e99841-438c-4a64-b679-ae501e7d6091"},
        "output_format": {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000},
    }
    count("cartesia", [client.tts.generate(transcript=TEXT, **asked).read()])
    collect("cartesia sse", client.tts.generate_sse(transcript=TEXT, add_timestamps=True, **asked))
    with client.tts.websocket_connect() as socket:
        interrupted = socket.context(**asked)
        interrupted.push(f"{TEXT} ")
        next(interrupted.receive())
        interrupted.cancel()
        context = socket.context(**asked, add_timestamps=True)
        for word in TEXT.split():
            context.push(f"{word} ")
        context.no_more_inputs()
        collect("cartesia socket", context.receive())
    wrong = Cartesia(api_key="wrong", base_url=URL, websocket_base_url=SOCKET_URL).tts
    refused("cartesia", AuthenticationError, lambda: wrong.generate(transcript=TEXT, **asked))


for vendor in [elevenlabs] if URL.startswith("https") else [sarvam, elevenlabs, cartesia]:
    vendor()
print(json.dumps({"seconds": seconds, "starts": starts, "errors": errors}))
