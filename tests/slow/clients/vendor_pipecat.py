"""One of Pipecat's services is interrupted, and then speaks a whole reply at 8 kHz."""

import asyncio
import json
import sys
from types import SimpleNamespace

# Pipecat imports its resampler whether or not it resamples. Any use of this one fails.
sys.modules["pipecat_resampler"] = SimpleNamespace(Resampler=None, StreamResampler=None)


def service(vendor, url):
    from pipecat.services.cartesia.tts import CartesiaTTSService
    from pipecat.services.elevenlabs.tts import ElevenLabsTTSService
    from pipecat.services.sarvam.tts import SarvamTTSService

    if vendor == "vaak":
        from vaak_agents.pipecat import VaakTTSService

        return VaakTTSService(base_url=url, api_key="key", sample_rate=8000)
    kind, path, voice = {
        "elevenlabs": (ElevenLabsTTSService, "", "21m00Tcm4TlvDq8ikWAM"),
        "cartesia": (CartesiaTTSService, "/tts/websocket", "71a7ad14-091c-4e8e-a314-022ece01c121"),
        "sarvam": (SarvamTTSService, "/text-to-speech/ws", "priya"),
    }[vendor]
    address = url.replace("http", "ws") + path
    return kind(api_key="key", url=address, sample_rate=8000, settings=kind.Settings(voice=voice))


async def main(vendor, url, text):
    from pipecat.frames import frames
    from pipecat.pipeline.task import PipelineParams
    from pipecat.tests.utils import SleepFrame, run_test

    def reply():
        yield frames.LLMFullResponseStartFrame()
        yield from (frames.LLMTextFrame(f"{word} ") for word in text.split())
        yield frames.LLMFullResponseEndFrame()

    interruption = [SleepFrame(0.5), frames.InterruptionFrame(), SleepFrame(0.5)]
    down, up = await run_test(
        service(vendor, url),
        frames_to_send=[*reply(), *interruption, *reply(), SleepFrame(4)],
        pipeline_params=PipelineParams(audio_out_sample_rate=8000),
    )
    assert not [each.error for each in up if isinstance(each, frames.ErrorFrame)]
    cut = next(n for n, each in enumerate(down) if isinstance(each, frames.InterruptionFrame))
    audio = [each for each in down[cut:] if isinstance(each, frames.TTSAudioRawFrame)]
    words = [each for each in down[cut:] if isinstance(each, frames.TTSTextFrame) and each.pts]
    result = {
        "seconds": [sum(each.num_frames / each.sample_rate for each in audio)],
        "rates": list({each.sample_rate for each in audio}),
        "words": [[each.text.strip(), (each.pts - words[0].pts) / 1e9] for each in words],
    }
    print(json.dumps(result))


asyncio.run(main(*sys.argv[1:]))
