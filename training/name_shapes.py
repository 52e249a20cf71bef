"""Fits assets/name-shapes.toml: python -m training.name_shapes NAMES SCOWL

NAMES is names.tsv of Alok Parlikar's Indian Names Corpus (Carnegie Mellon University, 2011).
SCOWL is the folder of word lists of SCOWL 2020.12.07 (wordlist.sourceforge.net), which Debian's
package scowl puts in /usr/share/dict/scowl. It also needs `pip install --group training`.
"""

import hashlib
import sys
import textwrap
import unicodedata
from pathlib import Path

import regex
import wordfreq
from rapidfuzz.distance import Levenshtein
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from vaak.text.name_shapes import letter_runs, surroundings
from vaak.text.romanised import romanised

ASSETS = Path(__file__).parents[1] / "assets"
NAMES_SHA256 = "b142c4f0b0510bf367602bbbfaf238fd3f999c8bf90d65eec1dbf7b32d41abf2"
ENGLISH_LISTS = [
    *(f"english-words.{size}" for size in (10, 20, 35, 40, 50)),
    *(f"english-{kind}.{size}" for kind in ("upper", "proper-names") for size in (35, 40, 50)),
]
# How much an example counts, by where it comes from.
CORPUS_NAME, LISTED_NAME, HINDI_WORD, ENGLISH_WORD, ENGLISH_NAME = 1.0, 3.0, 0.04, 0.6, 1.0
HINDI_VOWEL, LISTED_VOWEL = 0.3, 2.0
# The inverse of the penalty's strength. More keeps more weights.
INDIAN_C, LONG_C = 0.7, 1.0
WORD = regex.compile(r"[A-Za-z]{3,}")
SHORT_A = regex.compile(r"(?<![aeiou])a(?![aeiou]|$)")
HEADER = """\
# Made by training/name_shapes.py. Runs of letters, each with its weight.
# ^ and $ are a word's edges. The weights were fitted to names.txt, which is model-written, and to:
# - The Indian Names Corpus, by Alok Parlikar.
#   Copyright 2011 Carnegie Mellon University. CC BY 3.0.
# - The Hindi words of wordfreq, by Robyn Speer. CC BY-SA 4.0.
# - The English words of SCOWL.
#   Copyright 2000-2011 Kevin Atkinson, who permits any use with this credit.
"""


def is_held_out(word):
    """A tenth of all words is never fitted or tuned on, so that it can measure the result."""
    return hashlib.sha256(word.lower().encode()).digest()[0] < 26


def corpus_names(path):
    """Pairs of a name as it is typed, and in Devanagari."""
    if hashlib.sha256(path.read_bytes()).hexdigest() != NAMES_SHA256:
        print(f"{path} is another copy, which may give other weights.", file=sys.stderr)
    rows = regex.findall(r"(?m)^([A-Za-z]{3,})\t(\p{Devanagari}+)$", path.read_text("utf-8"))
    return sorted({(typed.lower(), written) for typed, written in rows})


def listed_names():
    """Pairs of a name as it is typed, and with ā for each long a."""
    text = regex.sub(r"(?m)^#.*", "", (ASSETS / "names.txt").read_text("utf-8"))
    for entry in text.split():
        marked, _, said = entry.partition("=")
        typed = unicodedata.normalize("NFD", marked).encode("ascii", "ignore").decode()
        if WORD.fullmatch(typed):
            yield typed, said or marked


def hindi_words():
    """Pairs of a word as it is typed, which seldom shows a long vowel, and in Devanagari."""
    for written in wordfreq.iter_wordlist("hi"):
        typed = romanised(written).replace("aa", "a").replace("ee", "i").replace("oo", "u")
        if regex.fullmatch(r"[\u0900-\u0963]+", written) and WORD.fullmatch(typed):
            yield typed, written


def english_words(folder):
    words = (word for name in ENGLISH_LISTS for word in (folder / name).read_text("latin1").split())
    return sorted(set(filter(WORD.fullmatch, words)))


def with_long_a(written):
    return romanised(written).replace("aa", "ā")


def vowel_lengths(typed, marked):
    """The place of each a that may be long, and whether it is. One that has no match is short."""
    lengths = {}
    for block in Levenshtein.opcodes(typed, marked.replace("ā", "a")).as_matching_blocks():
        lengths |= {block.a + n: marked[block.b + n] == "ā" for n in range(block.size)}
    return [(vowel.start(), lengths.get(vowel.start(), False)) for vowel in SHORT_A.finditer(typed)]


def indian_examples(names, english):
    indian = {typed: HINDI_WORD for typed, _ in hindi_words()}
    indian |= {typed: CORPUS_NAME for typed, _ in names}
    indian |= {typed: LISTED_NAME for typed, _ in listed_names()}
    for word, weight in indian.items():
        if not is_held_out(word):
            yield letter_runs(word), True, weight
    for word in english:
        is_indian_too = indian.get(word.lower(), 0) > HINDI_WORD
        if not (is_held_out(word) or is_indian_too):
            yield letter_runs(word.lower()), False, ENGLISH_WORD if word.islower() else ENGLISH_NAME


def long_examples(names):
    words = [
        *((typed, with_long_a(written), CORPUS_NAME) for typed, written in names),
        *((typed, with_long_a(written), HINDI_VOWEL) for typed, written in hindi_words()),
        *((typed, marked, LISTED_VOWEL) for typed, marked in listed_names()),
    ]
    for typed, marked, weight in words:
        if not is_held_out(typed) and regex.match(r"\p{Latin}", marked):
            for place, is_long in vowel_lengths(typed, marked):
                yield surroundings(typed, place), is_long, weight


def fit(examples, inverse_penalty):
    """Logistic regression with an L1 penalty. ^ and _ are in every example, as its intercept."""
    features, labels, weights = zip(*examples, strict=True)
    columns = DictVectorizer()
    matrix = columns.fit_transform(dict.fromkeys(each, 1) for each in features)
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(
        C=inverse_penalty, l1_ratio=1, solver="liblinear", fit_intercept=False, random_state=0
    )
    model.fit(matrix, labels, sample_weight=weights)
    fitted = zip(columns.feature_names_, model.coef_[0].round(1).tolist(), strict=True)
    return {feature: weight for feature, weight in fitted if weight}


def as_toml(name, comment, weights):
    pairs = " ".join(f"{feature}={weight}" for feature, weight in weights.items())
    lines = textwrap.fill(pairs, 120, break_on_hyphens=False).replace("=", " ")
    return f'\n# {comment}\n{name} = """\n{lines}\n"""\n'


def main(names_file, scowl):
    names = corpus_names(names_file)
    indian = fit(indian_examples(names, english_words(scowl)), INDIAN_C)
    long = fit(long_examples(names), LONG_C)
    text = HEADER + as_toml("indian", "Whether a word is an Indian name.", indian)
    text += as_toml("long", "Whether the a that is written _ is long.", long)
    (ASSETS / "name-shapes.toml").write_text(text, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
