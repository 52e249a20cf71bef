"""Streams a reply through LiveKit's TTS interface, and prints when each word is said."""

import asyncio
import sys

from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from vaak_agents.livekit import TTS


async def main(base_url="http://localhost:8080"):
    # In an agent, this is AgentSession(tts=tts, use_tts_aligned_transcript=True, ...).
    tts = TTS(voice="hi_female", sample_rate=8000, base_url=base_url)
    async with tts.stream() as stream:
        for token in ("आपका बिल ", "₹4,5", "99 है।"):
            stream.push_text(token)
        stream.end_input()
        async for audio in stream:
            for word in audio.frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ()):
                print(f"{word.start_time:.2f} {word}")
    await tts.aclose()


asyncio.run(main(*sys.argv[1:]))
