"""Fits assets/name-shapes.toml: python -m training.name_shapes NAMES SCOWL

NAMES is names.tsv of Alok Parlikar's Indian Names Corpus (Carnegie Mellon University, 2011).
SCOWL is the folder of word lists of SCOWL 2020.12.07 (wordlist.sourceforge.net), which Debian's
package scowl puts in /usr/share/dict/scowl. It also needs `pip install --group training`.
"""

import hashlib
import sys
import textwrap
from pathlib import Path

import regex
import wordfreq
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from training.held_out import is_held_out
from vaak.text.name_lists import entries
from vaak.text.name_shapes import letter_runs
from vaak.text.romanised import romanised

ASSETS = Path(__file__).parents[1] / "assets"
NAMES_SHA256 = "b142c4f0b0510bf367602bbbfaf238fd3f999c8bf90d65eec1dbf7b32d41abf2"
ENGLISH_LISTS = [
    *(f"english-words.{size}" for size in (10, 20, 35, 40, 50)),
    *(f"english-{kind}.{size}" for kind in ("upper", "proper-names") for size in (35, 40, 50)),
]
# How much an example counts, by where it comes from.
CORPUS_NAME, LISTED_NAME, HINDI_WORD, ENGLISH_WORD, ENGLISH_NAME = 1.0, 3.0, 0.04, 0.6, 1.0
# The inverse of the penalty's strength. More keeps more weights.
INDIAN_C = 0.7
WORD = regex.compile(r"[A-Za-z]{3,}")
HEADER = """\
# Made by training/name_shapes.py. Runs of letters, each with its weight.
# ^ and $ are a word's edges. The weights were fitted to names.txt, which is model-written, and to:
# - The Indian Names Corpus, by Alok Parlikar.
#   Copyright 2011 Carnegie Mellon University. CC BY 3.0.
# - The Hindi words of wordfreq, by Robyn Speer. CC BY-SA 4.0.
# - The English words of SCOWL.
#   Copyright 2000-2011 Kevin Atkinson, who permits any use with this credit.
"""


def corpus_names(path):
    """Pairs of a name as it is typed, and in Devanagari."""
    if hashlib.sha256(path.read_bytes()).hexdigest() != NAMES_SHA256:
        print(f"{path} is another copy, which may give other weights.", file=sys.stderr)
    rows = regex.findall(r"(?m)^([A-Za-z]{3,})\t(\p{Devanagari}+)$", path.read_text("utf-8"))
    return sorted({(typed.lower(), written) for typed, written in rows})


def hindi_words():
    """Pairs of a word as it is typed, which seldom shows a long vowel, and in Devanagari."""
    for written in wordfreq.iter_wordlist("hi"):
        typed = romanised(written).replace("aa", "a").replace("ee", "i").replace("oo", "u")
        if regex.fullmatch(r"[\u0900-\u0963]+", written) and WORD.fullmatch(typed):
            yield typed, written


def english_words(folder):
    words = (word for name in ENGLISH_LISTS for word in (folder / name).read_text("latin1").split())
    return sorted(set(filter(WORD.fullmatch, words)))


def indian_examples(names, english):
    indian = {typed: HINDI_WORD for typed, _ in hindi_words()}
    indian |= {typed: CORPUS_NAME for typed, _ in names}
    indian |= {typed: LISTED_NAME for typed in entries() if WORD.fullmatch(typed)}
    for word, weight in indian.items():
        if not is_held_out(word):
            yield letter_runs(word), True, weight
    for word in english:
        is_indian_too = indian.get(word.lower(), 0) > HINDI_WORD
        if not (is_held_out(word) or is_indian_too):
            yield letter_runs(word.lower()), False, ENGLISH_WORD if word.islower() else ENGLISH_NAME


def fit(examples, inverse_penalty):
    """Logistic regression with an L1 penalty. ^ is in every example, as its intercept."""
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
    text = HEADER + as_toml("indian", "Whether a word is an Indian name.", indian)
    (ASSETS / "name-shapes.toml").write_text(text, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
