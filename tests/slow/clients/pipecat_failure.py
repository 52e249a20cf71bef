"""A reply fails while it is being written, and another follows. Prints how each ended."""

import asyncio
import json
import sys

from pipecat.frames.frames import (
    ErrorFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    TTSAudioRawFrame,
    TTSSpeakFrame,
)
from pipecat.tests.utils import SleepFrame, run_test
from vaak_agents.pipecat import VaakTTSService


async def main(url):
    reply = [
        LLMFullResponseStartFrame(),
        LLMTextFrame("This will break. And "),
        SleepFrame(3),
        LLMTextFrame("this is the rest. Of it."),
        LLMFullResponseEndFrame(),
    ]
    down, up = await run_test(
        VaakTTSService(base_url=url),
        frames_to_send=[*reply, TTSSpeakFrame("A fresh start."), SleepFrame(2)],
    )
    errors = [frame.error for frame in up if isinstance(frame, ErrorFrame)]
    spoken = {frame.context_id for frame in down if isinstance(frame, TTSAudioRawFrame)}
    print(json.dumps([*errors, "spoken" if len(spoken) == 2 else "silent"]))


asyncio.run(main(*sys.argv[1:]))
