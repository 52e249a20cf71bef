"""An agent says a sentence down an 8 kHz line, and is interrupted. Prints what is remembered."""

import asyncio
import json
import sys

from pipecat.frames.frames import (
    ErrorFrame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    TTSSpeakFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.task import PipelineParams
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMAssistantAggregator
from pipecat.tests.utils import SleepFrame, run_test
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from vaak_agents.pipecat import VaakTTSService


class Line(BaseOutputTransport):
    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))
        self.played, self.rates = [0.0], set()

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, InterruptionFrame):
            self.played.append(0.0)

    async def write_audio_frame(self, frame):
        self.rates.add(frame.sample_rate)
        self.played[-1] += frame.num_frames / frame.sample_rate
        await asyncio.sleep(frame.num_frames / frame.sample_rate)
        return True


async def error_of(**options):
    _, up = await run_test(
        VaakTTSService(**options), frames_to_send=[TTSSpeakFrame("Hello."), SleepFrame(1)]
    )
    return next(frame.error for frame in up if isinstance(frame, ErrorFrame))


async def main(url, text, closed_url):
    context, line = LLMContext(), Line()
    tts = VaakTTSService(voice="hi_female", base_url=url, api_key="key")
    reply = [
        LLMFullResponseStartFrame(),
        *(LLMTextFrame(f"{word} ") for word in text.split()),
        LLMFullResponseEndFrame(),
    ]
    # The server drops the idle socket before the second utterance.
    later = [SleepFrame(3), TTSSpeakFrame("फिर से।", append_to_context=False), SleepFrame(2.5)]
    await run_test(
        Pipeline([tts, line, LLMAssistantAggregator(context)]),
        frames_to_send=[*reply, SleepFrame(2), InterruptionFrame(), *later],
        pipeline_params=PipelineParams(audio_out_sample_rate=8000),
    )
    errors = [
        await error_of(base_url=url, api_key="key", voice="nobody"),
        await error_of(base_url=closed_url),
    ]
    heard = context.get_messages()[0]["content"]
    print(
        json.dumps(
            {
                "heard": heard,
                "played": line.played[0],
                "rates": list(line.rates),
                "again": line.played[-1],
                "errors": errors,
            }
        )
    )


asyncio.run(main(*sys.argv[1:]))
