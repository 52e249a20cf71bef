"""Asks a server that never answers. Prints the error, and the plugin's model."""

import asyncio
import sys

from livekit.agents import APIConnectOptions, APIError
from vaak_agents.livekit import TTS


async def main(url, ends_its_text):
    tts = TTS(base_url=url, model="kokoro")
    try:
        async with tts.stream(conn_options=APIConnectOptions(max_retry=0, timeout=1)) as stream:
            stream.push_text("Hello there. ")
            if ends_its_text == "True":
                stream.end_input()
            await asyncio.wait_for(anext(stream), 15)
    except APIError as error:
        print(type(error).__name__, tts.model)
    await tts.aclose()


asyncio.run(main(*sys.argv[1:]))
