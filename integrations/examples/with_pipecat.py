"""Speaks through a Pipecat pipeline at a telephone's sample rate, and prints each word."""

import asyncio
import sys

from pipecat.frames.frames import EndFrame, TTSSpeakFrame, TTSTextFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.runner import PipelineRunner
from pipecat.pipeline.task import PipelineParams, PipelineTask
from pipecat.processors.frame_processor import FrameProcessor
from vaak_agents.pipecat import VaakTTSService


class PrintWords(FrameProcessor):
    """In an agent, the transport's output stands here."""

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, TTSTextFrame):
            print(frame.text)
        await self.push_frame(frame, direction)


async def main(base_url="http://localhost:8080"):
    tts = VaakTTSService(voice="hi_female", base_url=base_url)
    task = PipelineTask(
        Pipeline([tts, PrintWords()]), params=PipelineParams(audio_out_sample_rate=8000)
    )
    await task.queue_frames([TTSSpeakFrame("आपका बिल ₹4,599 है।"), EndFrame()])
    await PipelineRunner().run(task)


asyncio.run(main(*sys.argv[1:]))
