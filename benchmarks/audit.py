"""The words that the front end adds to real text or puts in its place, the commonest first.

python -m benchmarks.audit LANGUAGE FILE [KINDS]

FILE has a sentence on each line. Number words are left out of the count, so what remains is what
Vaak guessed. A wrong guess stands out, with no labels needed.
"""

import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import regex

from tests.support.planning import segments
from vaak.errors import BadInput
from vaak.text.reading.wording import wording

WORD = regex.compile(r"[\p{L}\p{M}]+")
AROUND = 25


def plain_words(code):
    """Those that only say a number or a letter."""
    numbers = [*range(1100), *(n * 10**power for n in range(1, 100) for power in (3, 5, 7))]
    said = [wording(each).number(n) for each in {code, "en"} for n in numbers]
    return {*WORD.findall(" ".join(said)), *wording(code).language.letters}


def replacements(line, code):
    """Each stretch of the line that is not said as it is written, with its words."""
    words = defaultdict(list)
    with suppress(BadInput):
        for segment in segments(line, code, is_asked=True, chunk_size=1000):
            for word in segment.words:
                words[word.span] += WORD.findall(word.text)
    return words.items()


def audit(lines, code):
    plain, examples = plain_words(code), defaultdict(list)
    for line in lines:
        for (start, end), said in replacements(line, code):
            written = line[start:end]
            added = [word for word in said if word not in plain and word not in written]
            if added:
                shape = regex.sub(r"\d+", "9", written.strip(".,;:!?"))
                context = line[max(0, start - AROUND) : end + AROUND]
                examples[shape, " ".join(added)].append(context)
    return sorted(examples.items(), key=lambda each: -len(each[1]))


def main(code, path, kinds=100):
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    for (shape, added), contexts in audit(lines, code)[: int(kinds)]:
        print(f"{len(contexts):5}  {shape} → {added}  | {contexts[len(contexts) // 2]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
