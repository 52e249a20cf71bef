"""Kokoro streamed against Kokoro made the exact way, on text that its predictor has not seen.

python -m benchmarks.streaming [--hear] [VOICE[:LANGUAGE[:PITCH]] ...]
"""

import asyncio
import statistics
import sys
from pathlib import Path

import numpy as np

from vaak.asr.compare import verify
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tools.bench.kokoro import spectral_distance

HERE = Path(__file__).parent
MOST_SHIFT = 2400
VOICES = [
    *("en_female", "hi_female", "ta_female", "mr_male"),
    *("af_bella(2)+af_sky(1):en", "hf_beta+hm_psi:hi", "bm_george:en:3"),
]


def texts_in(language):
    """Ten sentences, two long ones and four phrases."""
    if language == "en":
        sentences = (HERE / "phrases-en.txt").read_text().splitlines()[-10:]
    else:
        rows = (line.split("\t") for line in (HERE / "sentences.tsv").read_text().splitlines())
        sentences = [row[1] for row in rows if row[0] == language]
    long = [f"{a[:-1]}, {b}" for a, b in zip(sentences[:2], sentences[2:], strict=False)]
    phrases = [" ".join(each.split()[:3]) + "?" for each in sentences[:4]]
    return sentences + long + phrases


async def both_ways(synthesizer, text, options):
    exact = (await synthesizer.speak(text, options)).samples
    streamed = np.concatenate([c.samples async for c in synthesizer.stream(text, options)])
    return exact, lined_up(streamed, exact)


def lined_up(streamed, exact):
    """Trimming may find the onsets some milliseconds apart. Waveforms would match a period off."""
    padded = np.pad(streamed, (2 * MOST_SHIFT, len(exact)))

    def distance(shift):
        return spectral_distance(exact[:24_000], padded[shift:][: len(exact[:24_000])])

    near = min(range(MOST_SHIFT, 3 * MOST_SHIFT + 1, 120), key=distance)
    return padded[min(range(near - 60, near + 61, 6), key=distance) :][: len(exact)]


async def whispers_error(synthesizer, clips, language):
    wrong = 0
    for text, samples in clips.items():
        heard = await verify(synthesizer.transcriber, samples, text, language)
        wrong += len(text) * min(1, heard.error_rate or 0)
    return wrong / sum(map(len, clips))


async def compare(synthesizer, hears, voice, language=None, pitch=0):
    language = language or voice[:2]
    options = Options(voice=voice, pitch=pitch, cache=False, first_chunk_size=1000)
    pairs = {text: await both_ways(synthesizer, text, options) for text in texts_in(language)}
    windowed = {text: pair for text, pair in pairs.items() if not np.array_equal(*pair)}
    apart = [spectral_distance(*pair) for pair in windowed.values()]
    levels = [20 * np.log10(streamed.std() / exact.std()) for exact, streamed in windowed.values()]
    print(
        f"{voice}: {len(windowed)} of {len(pairs)} in windows,"
        f" median {statistics.median(apart):.2f} dB, worst {max(apart):.2f} dB,"
        f" level within {max(map(abs, levels)):.2f} dB",
        flush=True,
    )
    for way, name in enumerate(["exact", "streamed"] if hears else []):
        clips = {text: pair[way] for text, pair in list(windowed.items())[:10]}
        error = await whispers_error(synthesizer, clips, language)
        print(f"  Whisper's error, {name}: {error:.1%}", flush=True)


async def main(arguments):
    voices = [each for each in arguments if each != "--hear"] or VOICES
    async with Synthesizer(Settings.load(vaak_model="kokoro")) as synthesizer:
        for voice in voices:
            await compare(synthesizer, "--hear" in arguments, *voice.split(":"))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
