import asyncio
import sys
from types import SimpleNamespace

# Pipecat imports its resampler whether or not it resamples. Any use of this one fails.
sys.modules["pipecat_resampler"] = SimpleNamespace(Resampler=None, StreamResampler=None)


async def main(url, text, transport):
    from pipecat.frames.frames import TTSAudioRawFrame, TTSSpeakFrame
    from pipecat.services.openai.tts import OpenAIRealtimeTTSService, OpenAITTSService
    from pipecat.tests.utils import SleepFrame, run_test

    if transport == "realtime":
        tts = OpenAIRealtimeTTSService(
            base_url=f"{url.replace('http', 'ws')}/realtime", api_key="key"
        )
    else:
        tts = OpenAITTSService(base_url=url, api_key="key")
    down, _ = await run_test(tts, frames_to_send=[TTSSpeakFrame(text), SleepFrame(5)])
    print(sum(f.num_frames / f.sample_rate for f in down if isinstance(f, TTSAudioRawFrame)))


asyncio.run(main(*sys.argv[1:]))
