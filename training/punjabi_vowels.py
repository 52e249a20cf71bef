"""Fits assets/sounds/pa.xz: python -m training.punjabi_vowels DATA

Gurmukhi seldom marks a cluster, so ਸਟੋਰ could be "sator". Those who type it in Latin letters show
that it is "stor". DATA holds dakshina/pa/, of https://github.com/google-research-datasets/dakshina
(Roark and others, 2020, CC BY-SA 4.0).
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from training.held_out import is_held_out
from training.joint_ngram import fit
from training.names import dakshina
from training.sounds import FOLDER
from vaak.engines.phonemes.learnt import SAID, UNSAID, shapes_of
from vaak.text.aksharas import aksharas, drop_final_vowel, drop_medial_vowels
from vaak.text.scripts import to_devanagari


def typed_vowels(typed, word):
    """What was typed for each inherent vowel, or None if the letters do not match the word."""
    pattern = ""
    for akshara, following in zip(word, [*word[1:], None], strict=True):
        is_doubled = not akshara.vowel and following and following.consonant == akshara.consonant
        pattern += "[^aeiou]h?" * bool(akshara.consonant and not is_doubled)
        pattern += "([aeiou]?)" if akshara.can_lose_vowel else "()"
        pattern += "[aeiou]{1,2}" * bool(akshara.vowel and not akshara.can_lose_vowel)
        pattern += "[nm]?" * bool(akshara.mark)
    found = re.fullmatch(pattern, re.sub(r"(.)\1", r"\1", typed))
    return found and found.groups()


def verdicts(written, leads):
    """People often type a vowel that they do not say, but seldom leave out one that they do.

    So the rule may still drop one that they typed, unless they left out its neighbour.
    """
    word, by_rule = aksharas(written), aksharas(written)
    drop_final_vowel(by_rule, after_clusters=True)
    drop_medial_vowels(by_rule)
    left_out = {at for at, each in enumerate(word[:-1]) if each.can_lose_vowel and leads[at] > 0}
    for place, akshara in enumerate(word):
        is_dropped = akshara.vowel and not by_rule[place].vowel
        is_free = place == len(word) - 1 or left_out.isdisjoint((place - 1, place + 1))
        yield UNSAID if place in left_out or (is_dropped and is_free) else SAID


def main(folder):
    # For each akshara, how many more people left its vowel out than typed it.
    leads = defaultdict(Counter)
    for typed, gurmukhi, count in dakshina(folder, "pa", "train", "dev"):
        written = to_devanagari(gurmukhi)
        vowels = typed_vowels(typed, aksharas(written))
        if vowels and not (is_held_out(typed) or is_held_out(gurmukhi)):
            for place, vowel in enumerate(vowels):
                leads[written][place] += -count if vowel else count
    examples = [(shapes_of(aksharas(each)), [*verdicts(each, leads[each])]) for each in leads]
    (FOLDER / "pa.xz").write_bytes(fit(examples, order=5, longest=1, most_ngrams=80_000))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
