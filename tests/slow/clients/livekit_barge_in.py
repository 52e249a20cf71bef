"""An agent says a sentence down an 8 kHz line, and is interrupted. Prints what is remembered."""

import asyncio
import json
import sys
import time

from livekit.agents import (
    Agent,
    AgentSession,
    APIConnectionError,
    APIConnectOptions,
    APIStatusError,
)
from livekit.agents.voice import io
from livekit.agents.voice.transcription import TranscriptSynchronizer
from vaak_agents.livekit import TTS


class Line(io.AudioOutput):
    def __init__(self):
        super().__init__(
            label="line", capabilities=io.AudioOutputCapabilities(pause=False), sample_rate=8000
        )
        self.playing, self.rates = asyncio.Event(), set()

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self.rates.add(frame.sample_rate)
        if not self.playing.is_set():
            self.started = time.time()
            self.on_playback_started(created_at=self.started)
            self.playing.set()

    def flush(self):
        super().flush()

    def clear_buffer(self):
        if self.playing.is_set():
            self.playing.clear()
            self.played = time.time() - self.started
            self.on_playback_finished(playback_position=self.played, interrupted=True)


async def error_of(**options):
    tts = TTS(**options)
    try:
        await tts.synthesize("Hello.", conn_options=APIConnectOptions(max_retry=0)).collect()
    except (APIStatusError, APIConnectionError) as error:
        return getattr(error, "status_code", "connection")
    finally:
        await tts.aclose()


async def main(url, text, closed_url):
    tts, line = TTS(voice="hi_female", sample_rate=8000, base_url=url, api_key="key"), Line()
    session = AgentSession(
        tts=tts, use_tts_aligned_transcript=True, turn_handling={"turn_detection": "manual"}
    )
    synchronizer = TranscriptSynchronizer(next_in_chain_audio=line, next_in_chain_text=None)
    session.output.audio, session.output.transcription = (
        synchronizer.audio_output,
        synchronizer.text_output,
    )
    await session.start(Agent(instructions=""), record=False)
    speech = session.say(text)
    await line.playing.wait()
    await asyncio.sleep(1.8)
    await session.interrupt()
    await speech
    heard = session.history.messages()[-1].text_content
    await asyncio.sleep(3)  # The server drops the idle socket meanwhile.
    again = await tts.synthesize("फिर से।").collect()
    errors = [
        await error_of(base_url=url, api_key="key", voice="nobody"),
        await error_of(base_url=url, api_key="wrong"),
        await error_of(base_url=closed_url),
    ]
    print(
        json.dumps(
            {
                "heard": heard,
                "played": line.played,
                "rates": list(line.rates),
                "again": again.duration,
                "errors": errors,
            }
        )
    )
    await session.aclose()
    await tts.aclose()


asyncio.run(main(*sys.argv[1:]))
