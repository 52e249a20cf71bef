import asyncio
import sys

from livekit.plugins import openai


async def main(url, text):
    tts = openai.TTS(base_url=url, api_key="key")
    async with tts.synthesize(text) as stream:
        print(sum([event.frame.duration async for event in stream]))
    await tts.aclose()


asyncio.run(main(*sys.argv[1:]))
