"""How well each Whisper hears real speakers.

python -m benchmarks.real_speakers LANGUAGE FOLDER [CLIPS]

FOLDER is laid out as Common Voice's are: `validated.tsv`, with `path` and `sentence`, and `clips/`.
"""

import asyncio
import csv
import random
import sys
from contextlib import closing
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from vaak.asr.choice import SMALL
from vaak.asr.compare import comparable
from vaak.asr.transcriber import Transcriber
from vaak.settings import Settings


def sample(folder, count):
    with (folder / "validated.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    clips = [(folder / "clips" / row["path"], row["sentence"]) for row in rows]
    return random.Random(0).sample([each for each in clips if each[0].is_file()], count)


async def error_rate(model, language, clips):
    errors = letters = 0
    with closing(Transcriber(Settings.load(vaak_asr_model=model))) as transcriber:
        for path, sentence in clips:
            with path.open("rb") as file:
                heard = await transcriber.transcribe(file, path.name, language=language)
            meant = comparable(sentence, language)
            wrong = Levenshtein.distance(meant, comparable(heard.text, language))
            errors, letters = errors + min(wrong, len(meant)), letters + len(meant)
            print(f"  {wrong:3} {sentence} | {heard.text}", file=sys.stderr, flush=True)
    return errors / letters


async def main(language, folder, count=10):
    clips = sample(Path(folder), int(count))
    for name, model in (("whisper-small", SMALL), ("the default", None)):
        print(f"{language}, {name}: {await error_rate(model, language, clips):.1%}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
