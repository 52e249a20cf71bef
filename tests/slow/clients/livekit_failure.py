"""A reply fails while it is being written, and another follows. Prints how each ended."""

import asyncio
import json
import sys

from livekit.agents import APIError
from vaak_agents.livekit import TTS


async def outcome(tts, text, ends_its_text):
    try:
        async with tts.stream() as stream:
            stream.push_text(text)
            if ends_its_text:
                stream.end_input()
            return "spoken" if [audio async for audio in stream] else "silent"
    except APIError as error:
        return error.message


async def main(url):
    tts = TTS(base_url=url)
    outcomes = [
        await outcome(tts, "This will break. And ", ends_its_text=False),
        await outcome(tts, "A fresh start.", ends_its_text=True),
    ]
    await tts.aclose()
    print(json.dumps(outcomes))


asyncio.run(main(*sys.argv[1:]))
