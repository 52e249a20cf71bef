"""The estimator that Svara's word times come from, against Piper's and Kokoro's true times."""

import asyncio
from pathlib import Path

import numpy as np

from tests.support.planning import segments_by
from vaak.core import Utterance
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
from vaak.synthesis.word_estimates import Envelope, estimate


async def errors(model, language, count):
    phrases = Path(__file__).with_name(f"phrases-{language}.txt").read_text("utf-8").splitlines()
    found = []
    async with Synthesizer(Settings.load(vaak_model=model)) as synthesizer:
        for gender, part in (("female", phrases[:count:2]), ("male", phrases[1:count:2])):
            segments = await segments_by(
                synthesizer, " ".join(part), Options(voice=f"{language}_{gender}")
            )
            for segment in segments:
                voice = await synthesizer.registry.default.prepare(segment.delivery.voice)
                utterance, envelope = (
                    Utterance(segment.words, voice, seed=1, wants_word_times=True),
                    Envelope(),
                )
                async with synthesizer.registry.default.in_use() as engine:
                    async for samples in engine.speak(utterance):
                        envelope.push(samples)
                guessed = estimate(segment.text.split(), envelope)
                found += (
                    np.abs(np.subtract(guessed, utterance.progress.word_times)).ravel().tolist()
                )
    return 1000 * np.array(found)


if __name__ == "__main__":
    for case in [("piper", "en", 100), ("kokoro", "en", 20), ("kokoro", "hi", 20)]:
        each = asyncio.run(errors(*case))
        print(
            f"{case[0]}, {case[1]}: median {np.median(each):.0f} ms, "
            f"95% within {np.percentile(each, 95):.0f} ms, of {len(each)} starts and ends"
        )
