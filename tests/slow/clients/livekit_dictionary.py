"""ElevenLabs' SDK cannot name a dictionary on its socket, but LiveKit's plugin can."""

import asyncio
import sys

import aiohttp
from livekit.plugins import elevenlabs


async def main(url, key, dictionary):
    locator = elevenlabs.PronunciationDictionaryLocator(dictionary, "v1")
    async with aiohttp.ClientSession() as session:
        tts = elevenlabs.TTS(
            base_url=f"{url}/v1",
            api_key=key,
            http_session=session,
            pronunciation_dictionary_locators=[locator],
        )
        async with tts.stream() as stream:
            stream.push_text("Acme Zeta.")
            stream.end_input()
            assert [event async for event in stream]
        await tts.aclose()


asyncio.run(main(*sys.argv[1:]))
