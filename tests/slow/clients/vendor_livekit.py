"""One of LiveKit's plugins is interrupted, and then speaks a whole reply at 8 kHz."""

import asyncio
import json
import sys

import aiohttp
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.plugins import cartesia, elevenlabs, sarvam


def plugin(vendor, url, **common):
    if vendor == "elevenlabs":
        return elevenlabs.TTS(base_url=f"{url}/v1", encoding="pcm_8000", **common)
    if vendor == "cartesia":
        return cartesia.TTS(base_url=url, sample_rate=8000, **common)
    return sarvam.TTS(
        target_language_code="en-IN",
        base_url=f"{url}/text-to-speech",
        ws_url=f"{url.replace('http', 'ws')}/text-to-speech/ws",
        speech_sample_rate=8000,
        output_audio_codec="linear16",
        **common,
    )


async def main(vendor, url, text):
    async with aiohttp.ClientSession() as session:
        tts = plugin(vendor, url, api_key="key", http_session=session)
        for is_interrupted in (True, False):
            async with tts.stream() as stream:
                for word in text.split():
                    stream.push_text(f"{word} ")
                stream.end_input()
                if is_interrupted:
                    await anext(stream)
                else:
                    frames = [event.frame async for event in stream]
        async with tts.synthesize(text) as stream:
            whole = sum([event.frame.duration async for event in stream])
        await tts.aclose()
    words = [word for each in frames for word in each.userdata.get(USERDATA_TIMED_TRANSCRIPT, ())]
    result = {
        "seconds": [sum(frame.duration for frame in frames), whole],
        "rates": list({frame.sample_rate for frame in frames}),
        "words": [[word.strip(), word.start_time] for word in words],
    }
    print(json.dumps(result))


asyncio.run(main(*sys.argv[1:]))
