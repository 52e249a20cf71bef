"""What Whisper makes of clean speech, which sets the thresholds of `vaak speak --verify`.

python -m benchmarks.hear_back [MODEL [LANGUAGE]]
"""

import asyncio
import sys
from pathlib import Path

import numpy as np

from vaak.asr.compare import comparable, verify
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer


async def main(model="piper", language="en"):
    phrases = Path(__file__).with_name(f"phrases-{language}.txt").read_text("utf-8").splitlines()
    verdicts, changes = [], []
    async with Synthesizer(Settings.load(vaak_model=model)) as synthesizer:
        for number, phrase in enumerate(phrases):
            voice = f"{language}_{'male' if number % 2 else 'female'}"
            speech = await synthesizer.speak(phrase, Options(voice=voice, seed=number))
            verdicts.append(
                verdict := await verify(synthesizer.transcriber, speech.samples, phrase, language)
            )
            changes.append(
                abs(len(comparable(phrase, language)) - len(comparable(verdict.heard, language)))
            )
            print(verdict.status, verdict.error_rate, phrase, "|", verdict.heard, flush=True)
    rates = [each.error_rate for each in verdicts if each.error_rate is not None]
    flagged = sum(each.status == "failed" for each in verdicts)
    print(f"{len(rates)} verified, {flagged} flagged")
    print(f"Error rate: mean {np.mean(rates):.3f}, most {max(rates):.3f}")
    print(f"Most letters lost or gained: {max(changes)}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
