"""Kokoro streamed against Kokoro made the exact way, on text that it was not rehearsed on."""

import asyncio
import statistics
import sys
from pathlib import Path

import numpy as np

from tests.support.planning import segments_by
from vaak.asr.compare import verify
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tools.bench.kokoro import spectral_distance

HERE = Path(__file__).parent


def texts_in(language):
    """Ten sentences, two long ones, four phrases and four single words."""
    if language == "en":
        sentences = (HERE / "phrases-en.txt").read_text().splitlines()[-10:]
    else:
        rows = (line.split("\t") for line in (HERE / "sentences.tsv").read_text().splitlines())
        sentences = [row[1] for row in rows if row[0] == language]
    long = [f"{a[:-1]}, {b}" for a, b in zip(sentences[:2], sentences[2:], strict=False)]
    phrases = [" ".join(each.split()[:3]) + "?" for each in sentences[:4]]
    words = [max(each[:-1].split(), key=len) + "." for each in sentences[4:8]]
    return sentences + long + phrases + words


async def compare(synthesizer, voice):
    language, rows = voice[:2], []
    for text in texts_in(language):
        options = Options(voice=voice, cache=False, first_chunk_size=1000)
        exact = (await synthesizer.speak(text, options)).samples
        streamed = np.concatenate([c.samples async for c in synthesizer.stream(text, options)])
        # Trimming may find the onset a few milliseconds apart.
        shifts = np.correlate(np.pad(streamed[:6000], 2400), exact[:6000], "valid")
        aligned = np.pad(streamed, (2400, len(exact)))[shifts.argmax() :][: len(exact)]
        heard = [
            await verify(synthesizer.transcriber, x, text, language) for x in (exact, streamed)
        ]
        level = abs(20 * np.log10(aligned.std() / exact.std()))
        errors = [len(text) * min(1, each.error_rate or 0) for each in heard]
        rows.append((spectral_distance(exact, aligned), level, *errors))
        print(f"  {np.round(rows[-1], 2)} {text} | {heard[1].heard}", file=sys.stderr, flush=True)
    apart, levels, exact_errors, streamed_errors = zip(*rows, strict=True)
    letters = sum(map(len, texts_in(language)))
    windowed = [each for each in apart if each]
    print(
        f"{voice}: {len(windowed)} of {len(rows)} in windows,"
        f" median {statistics.median(windowed):.2f} dB, worst {max(apart):.2f} dB,"
        f" level within {max(levels):.2f} dB; Whisper's error"
        f" {sum(streamed_errors) / letters:.1%} streamed"
        f" and {sum(exact_errors) / letters:.1%} exact",
        flush=True,
    )


async def main(voices):
    async with Synthesizer(Settings.load(vaak_model="kokoro")) as synthesizer:
        for voice in voices:
            await segments_by(synthesizer, "", Options(voice=voice), downloads=True)
            await synthesizer.registry.default.use_idle_time(lambda: True)
            await compare(synthesizer, voice)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["en_female", "hi_female", "ta_female", "mr_male"]))
