"""Fits the files of assets/latin: python -m training.latin DAKSHINA [CODE ...]

DAKSHINA is the unpacked data set, whose makers and licence are in dakshina.py. The other sources
are chat/, and Robyn Speer's wordfreq 3.1.1 (https://github.com/rspeer/wordfreq), whose data is
under CC BY-SA 4.0. A language takes about half a minute.
"""

import math
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex
import wordfreq

from training import dakshina
from training.joint_ngram import fit, fit_letters
from training.loanwords import sounds_english
from vaak.text.joint_ngram import JointNgram
from vaak.text.languages import languages
from vaak.text.latin.spellings import FITTED
from vaak.text.latin.vocabulary import EDGE, ENGLISH, NUMBER, STEPS_PER_NAT, Columns
from vaak.text.spelling import canonical

ASSETS = Path(__file__).parents[1] / "assets" / "latin"
CHAT = Path(__file__).with_name("chat")
LATIN = regex.compile("[a-z]{1,30}")
MOST_NGRAMS, MOST_WORDS = 270_000, 100_000
# How many times a sentence of chat counts, and the share of all words that wordfreq's list has.
CHAT_WEIGHT, WORDFREQ_SHARE = 12, 0.5
# The least probability of an everyday word, of its being typed in a listed way, and of a brand.
EVERYDAY, USUAL_TYPING, OTHER_TYPING, BRAND = 3e-4, 0.5, 0.15, 3e-5
# An English word is listed, and may be a loan, from these probabilities.
LISTED_ENGLISH, LOAN_ENGLISH = 1.2e-7, 2e-6
UNLISTED_ENGLISH = 0.015  # The share of running English that is rarer than that.
# No loan is commoner than this, or this many times as common as it is in English.
COMMONEST_LOAN, LOAN_LEAD = 1e-3, 6


def as_cost(score: float) -> int:
    return min(255, max(0, round(-score * STEPS_PER_NAT)))


def as_text(rows: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(rows).encode(), np.uint8)


def chat(code: str) -> tuple[list[tuple[str, str]], list[str]]:
    """Its typed words, and its sentences."""
    typings, sentences = [], []
    for line in dakshina.lines(CHAT / f"{code}.txt"):
        if "=" not in line:
            sentences.append(line)
            continue
        for word, _, typed in (item.partition("=") for item in canonical(line).split()):
            typings += [(each, word.replace("_", " ")) for each in typed.split(",")]
    return typings, sentences


def brands() -> list[str]:
    return [each.replace("_", " ") for each in (CHAT / "en.txt").read_text("utf-8").split()]


def chances_of(code: str, counts: Counter, is_word) -> dict[str, float]:
    total = counts.total()
    chances = Counter({word: (count - 0.5) / total for word, count in counts.items()})
    if code in wordfreq.available_languages():
        chances = Counter({word: (1 - WORDFREQ_SHARE) * each for word, each in chances.items()})
        for word, chance in wordfreq.get_frequency_dict(code).items():
            chances[canonical(word)] += WORDFREQ_SHARE * chance
    return dict([each for each in chances.most_common() if is_word(each[0])][:MOST_WORDS])


def loans_among(pairs: set[tuple[str, str]], chances: dict[str, float]) -> set[tuple[str, str]]:
    english = wordfreq.get_frequency_dict("en")
    return {
        (typed, word)
        for typed, word in pairs
        if english.get(typed, 0) >= LOAN_ENGLISH
        and chances.get(word, 0) < min(COMMONEST_LOAN, LOAN_LEAD * english[typed])
        and sounds_english(typed, word)
    }


def letters_scores(examples: list[str], words: list[str]) -> list[float]:
    """What the joint model would give each word, over all the ways to type it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "letters.xz"
        path.write_bytes(fit_letters(examples, 5, MOST_NGRAMS // 2))
        model = JointNgram(path)
        return [next((each.score for each in model.best(word)), 0) for word in words]


def columns(chances, letters, text: list[str], typings: dict, unlisted: float) -> Columns:
    words = sorted(chances)
    rows = {word: row for row, word in enumerate(words)}
    counts = Counter(text)
    pairs = sorted(
        (rows[first], rows[second], min(count, 65_535))
        for (first, second), count in Counter(pairwise(text)).items()
        if count > 1 and first in rows and second in rows
    )
    first, second, together = np.array(pairs, int).reshape(-1, 3).T
    lines = [f"{typed}\t{word}\t{as_cost(math.log(p))}" for (typed, word), p in typings.items()]
    return Columns(
        words=as_text(words),
        cost=np.array([as_cost(math.log(chances[word])) for word in words], np.uint8),
        letters_cost=np.array([as_cost(score) for score in letters], np.uint8),
        counts=np.array([counts[word] if counts[word] > 1 else 0 for word in words], np.uint32),
        followers=np.bincount(first, minlength=len(words)).astype(np.uint16),
        follower=second.astype(np.uint32),
        follower_count=together.astype(np.uint16),
        typings=as_text(sorted(lines)),
        unlisted_share=np.array(unlisted),
    )


def fit_language(folder: Path, code: str) -> None:
    is_word = regex.compile(rf"(?=\p{{L}})(?:(?!\d)\p{{{languages()[code].script}}})+").fullmatch

    def is_usable(pair: tuple[str, str]) -> bool:
        return bool(LATIN.fullmatch(pair[0]) and is_word(pair[1]))

    everyday, sentences = chat(code)
    listed = set(filter(is_usable, dakshina.lexicon(folder, code)))
    seen = Counter(filter(is_usable, dakshina.typed_words(folder, code)))
    prose = dakshina.prose(folder, code) + sentences * CHAT_WEIGHT
    text = [token for sentence in prose for token in (*dakshina.tokens(sentence), EDGE)]
    counts = Counter(text)
    chances = chances_of(code, counts, is_word)
    for _, word in listed:
        chances.setdefault(word, 0.5 / len(text))
    for _, word in everyday:
        chances[word] = max(chances.get(word, 0), EVERYDAY)

    # Loans are left in English, so the model must not learn English spelling from them.
    loans = loans_among({*listed, *seen}, chances) - set(everyday)
    examples = sorted(listed - loans) + sorted(seen.keys() - loans)
    examples += list(filter(is_usable, everyday)) * 2
    (ASSETS / f"{code}.pairs.xz").write_bytes(fit(examples, most_ngrams=MOST_NGRAMS, rarest=3))

    times_typed = Counter(word for _, word in seen.elements())
    typings = {
        pair: count / (times_typed[pair[1]] + 1)
        for pair, count in seen.items()
        if count > 1 and pair not in loans and pair[1] in chances
    }
    usual = {word: typed for typed, word in reversed(everyday)}
    for typed, word in everyday:
        least = USUAL_TYPING if usual[word] == typed else OTHER_TYPING
        typings[typed, word] = max(typings.get((typed, word), 0), least)
    as_typed = [typed for (typed, word) in typings for _ in range(seen[typed, word] // 2)]
    as_typed += [typed for typed, _ in sorted(seen.keys() - loans) + everyday * 30]
    (ASSETS / f"{code}.letters.xz").write_bytes(fit_letters(as_typed, 5, 16_000))
    # The letters of a loan stand for another word only if they have been seen to.
    english = {typed for typed, _ in loans}
    likenesses = {pair for pair in listed - loans if pair[0] in english and pair[1] in chances}
    typings = dict.fromkeys(likenesses, OTHER_TYPING) | typings
    typings |= {(typed, ENGLISH): 1 for typed in [*english, *brands()]}

    borrowed = {word for _, word in loans}
    text = [ENGLISH if each in borrowed or LATIN.fullmatch(each) else each for each in text]
    chances |= dict.fromkeys((EDGE, NUMBER, ENGLISH), 1)
    letters = letters_scores([word for _, word in examples], sorted(chances))
    unlisted = sum(count == 1 for count in counts.values()) / len(text)
    vocabulary = columns(chances, letters, text, typings, unlisted)
    (ASSETS / f"{code}.words.xz").write_bytes(vocabulary.to_bytes())


def fit_english() -> None:
    is_word = regex.compile("[a-z]{1,30}(?:'[a-z]+)?").fullmatch
    listed = wordfreq.get_frequency_dict("en").items()
    chances = {word: each for word, each in listed if each >= LISTED_ENGLISH and is_word(word)}
    (ASSETS / "en.letters.xz").write_bytes(fit_letters(sorted(chances), 5, 60_000))
    chances |= {word: max(chances.get(word, 0), BRAND) for word in brands()}
    vocabulary = columns(chances, [0] * len(chances), [], {}, UNLISTED_ENGLISH)
    (ASSETS / "en.words.xz").write_bytes(vocabulary.to_bytes())


def main(folder: str, *codes: str) -> None:
    for code in codes or ("en", *FITTED):
        if code == "en":
            fit_english()
        else:
            fit_language(Path(folder), code)
        size = sum(path.stat().st_size for path in ASSETS.glob(f"{code}.*"))
        print(f"{code}: {size:,} bytes", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
