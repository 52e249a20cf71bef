"""Fits Bengali and Nepali in assets/sounds/: python -m training.sounds DATA [--tuning]

It needs torch. DATA holds bn.tsv and ne.tsv, which are bn/data/lexicon.tsv and
ne/data/lexicon.tsv of https://github.com/google/language-resources
(Copyright 2015, 2016 and 2018 Google Inc., CC BY 4.0). The common words are those of
https://github.com/rspeer/wordfreq (CC BY-SA 4.0), and only choose which corrections are kept.
"""

import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import wordfreq

from training.alignment import aligned
from training.held_out import is_for_tuning, is_held_out
from training.joint_ngram import fit
from vaak.engines.phonemes.learnt import predicted, symbols_of
from vaak.text.aksharas import INHERENT, aksharas
from vaak.text.scripts import INDIAN_WORD, to_devanagari
from vaak.text.spelling import canonical

FOLDER = Path(__file__).parents[1] / "assets" / "sounds"
MOST_NGRAMS = {"bn": 360_000, "ne": 260_000}
COMMON_WORDS = 6000
WITH_A_NETWORK = ("bn",)
NASALISED = "\u0303"
# The lexicons' symbols, as sounds that Kokoro's Hindi speakers have. The others are the same.
SHARED = "g=ɡ gh=ɡʰ kh=kʰ th=tʰ dh=dʰ bh=bʰ r=ɾ "
SOUNDS = {
    "bn": SHARED + "a=aː O=ɔ E=ɛ i^=i u^=ʊ e^=e o^=o N=ŋ ch=cʰ j=ɟ jh=ɟʰ T=ʈ Th=ʈʰ D=ɖ Dh=ɖʰ "
    "f=pʰ sh=ʃ",
    "ne": SHARED + "ax=ʌ aa=aː i=ɪ u=ʊ e=eː o=oː axj=ʌ,ɪ aaj=aː,ɪ oj=o,ɪ axw=ʌ,ʊ aaw=aː,ʊ ew=e,ʊ "
    "ow=o,ʊ axn=ʌ,~ aan=aː,~ in=ɪ,~ un=ʊ,~ en=eː,~ axjn=ʌ,ɪ,~ aajn=aː,ɪ,~ ojn=o,ɪ,~ axwn=ʌ,ʊ,~ "
    "aawn=aː,ʊ,~ own=o,ʊ,~ ng=ŋ ts=c tsh=cʰ jh=ɟ jhh=ɟʰ tt=ʈ tth=ʈʰ dd=ɖ ddh=ɖʰ nn=ɳ ph=pʰ y=j w=ʋ",
}


def lexicon(folder, code):
    """Each word in its own script, with one way to say it."""
    table = dict(each.split("=") for each in SOUNDS[code].replace("~", NASALISED).split())
    for line in (folder / f"{code}.tsv").read_text("utf-8").splitlines():
        word, said, *_ = [*line.split("\t"), ""]
        if INDIAN_WORD.fullmatch(word) and said:
            symbols = said.replace(".", " ").split()
            yield word, [sound for each in symbols for sound in table.get(each, each).split(",")]


def with_nasal_vowel(word, sounds):
    """The Bengali lexicon leaves out the nasal vowels, which careful speakers say."""
    parts = aksharas(to_devanagari(word))
    marked = next((place for place, each in enumerate(parts) if each.mark == "ँ"), None)
    if marked is None:
        return sounds
    earlier = sum(
        bool(each.vowel) and (each.vowel != INHERENT or place == 0)
        for place, each in enumerate(parts[:marked])
    )
    vowels = [place for place, each in enumerate(sounds) if each[0] in "aeiouɔɛʊ"]
    end = vowels[min(earlier, len(vowels) - 1)] + 1
    return [*sounds[:end], NASALISED, *sounds[end:]]


def examples(folder, code, is_tuning):
    for word, sounds in lexicon(folder, code):
        forms = (word, unicodedata.normalize("NFC", word))
        if not (any(map(is_held_out, forms)) or (is_tuning and is_for_tuning(word))):
            said = with_nasal_vowel(word, sounds) if code == "bn" else sounds
            yield canonical(word), said


def corrections(folder, code, is_tuning):
    """Lines of a word that the models misread, and its sounds. Bengali has only common words."""
    common = set(wordfreq.top_n_list("bn", COMMON_WORDS)) if code == "bn" else None
    ways = defaultdict(list)
    for word, sounds in examples(folder, code, is_tuning):
        if common is None or word in common:
            ways[word].append("".join(sounds))
    wrong = (word for word in sorted(ways) if predicted(word, code) not in ways[word])
    return "".join(f"{word}\t{ways[word][0]}\n" for word in wrong)


def main(folder, is_tuning):
    from training.letter_network import Network

    for code, most in MOST_NGRAMS.items():
        words = [(symbols_of(word), said) for word, said in examples(folder, code, is_tuning)]
        (FOLDER / f"{code}.xz").write_bytes(fit(words, order=7, most_ngrams=most))
        if code in WITH_A_NETWORK:
            sequences = aligned(words, longest=3)
            network = Network(sequences)
            network.learn(sequences, epochs=6, rate=0.008, dropout=0.1)
            network.save(FOLDER / f"{code}.npz")
        (FOLDER / f"{code}.tsv").write_text(corrections(folder, code, is_tuning), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "--tuning" in sys.argv)
