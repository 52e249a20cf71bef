"""Fits the files in assets/names/ that spell a name: python -m training.names DATA [--tuning]

It needs torch, and takes about four minutes of one core. DATA holds:
- names.tsv, of the Indian Names Corpus by Alok Parlikar, which is part of Festvox
  (http://festvox.org). Copyright 2011 Carnegie Mellon University, CC BY 3.0.
- dakshina/, with hi/ and mr/ of https://github.com/google-research-datasets/dakshina
  (Roark and others, 2020, CC BY-SA 4.0). What its test files hold is left out of everything.
- aksharantar/, with hin_train.csv and san_train.csv. Each is 51,200 lines of `typed,written` from
  the training part of https://huggingface.co/datasets/ai4bharat/Aksharantar
  (AI4Bharat, Madhani and others, 2023, CC0 and CC BY).
- ne.tsv, which sounds.py describes. Nepali shares many of its names with Hindi.
The common words are those of wordfreq (https://github.com/rspeer/wordfreq, CC BY-SA 4.0).
"""

import gzip
import lzma
import sys
import unicodedata
from pathlib import Path

import regex
import wordfreq

from training.alignment import aligned
from training.held_out import is_for_tuning, is_held_out
from training.joint_ngram import fit
from training.sounds import lexicon
from vaak.text.aksharas import letters_of
from vaak.text.name_lists import entries, listed
from vaak.text.name_spelling import loosely, with_anusvara

FOLDER = Path(__file__).parents[1] / "assets" / "names"
TYPED, WRITTEN = regex.compile("[a-z]{2,14}"), regex.compile("[\u0901-\u094d]+")


def corpus_names(folder):
    """Every pair of a name as it is typed and in Devanagari, with those that are held out."""
    text = (folder / "names.tsv").read_text("utf-8")
    rows = regex.findall(r"(?m)^([A-Za-z]{3,})\t([\p{Devanagari} ]+)$", text)
    return sorted({(typed.lower(), written.replace(" ", "")) for typed, written in rows})


def dakshina(folder, code, *parts):
    """Rows of a word as it is typed, as it is written, and how many people typed it so."""
    for part in parts:
        path = folder / "dakshina" / code / "lexicons" / f"{code}.translit.sampled.{part}.tsv"
        for line in path.read_text("utf-8").splitlines():
            written, typed, count = line.split("\t")
            yield typed, written, int(count)


def ordinary_words(folder):
    rows = [row[:2] for code in ("hi", "mr") for row in dakshina(folder, code, "train", "dev")]
    for code in ("hin", "san"):
        lines = (folder / "aksharantar" / f"{code}_train.csv").read_text("utf-8").splitlines()
        rows += [line.split(",") for line in lines]
    tested = {row[1] for code in ("hi", "mr") for row in dakshina(folder, code, "test")}
    return usable((typed, written) for typed, written in rows if written not in tested)


def wikipedia_words(folder, code):
    root = folder / "dakshina" / code
    tested = (root / "romanized" / f"{code}.romanized.rejoined.test.native.txt").read_text("utf-8")
    packed = root / "native_script_wikipedia" / f"{code}.wiki-filt.valid.text.shuf.txt.gz"
    sentences = set(gzip.decompress(packed.read_bytes()).decode().splitlines())
    return {word for each in sentences - set(tested.splitlines()) for word in WRITTEN.findall(each)}


def written_words(folder, names):
    """The common ones, a blank line, and the others."""

    def kept(words):
        return {
            loosely(each) for each in words if WRITTEN.fullmatch(each) and not is_held_out(each)
        }

    common = kept(wordfreq.iter_wordlist("hi"))
    others = kept(wikipedia_words(folder, "hi") | wikipedia_words(folder, "mr"))
    others |= kept(word for word, _ in lexicon(folder, "ne")) | kept(word for _, word in names)
    return "\n".join([*sorted(common), "", *sorted(others - common)])


def usable(pairs):
    """With one spelling for a nasal before a stop."""
    return sorted(
        {
            (typed, with_anusvara(unicodedata.normalize("NFC", written)))
            for typed, written in pairs
            if TYPED.fullmatch(typed) and WRITTEN.fullmatch(written)
            if not (is_held_out(typed) or is_held_out(written))
        }
    )


def untuned(pairs):
    return [pair for pair in pairs if not is_for_tuning(pair[0])]


def examples(pairs, step=1):
    return [(typed[::step], letters_of(written)[::step]) for typed, written in pairs]


def pretrained(words):
    from training.letter_network import Network

    sequences = aligned(examples(words), longest=3)
    network = Network(sequences)
    network.learn(sequences, epochs=2, rate=0.006, dropout=0)
    return network


def main(folder, is_tuning):
    corpus, words = usable(corpus_names(folder)), ordinary_words(folder)
    names = corpus + usable((typed, listed(typed)) for typed in entries())
    # Tuning and the final fit share this start, which is most of the work.
    network = pretrained(untuned(words))
    if is_tuning:
        corpus, names, words = map(untuned, (corpus, names, words))
    network.learn(aligned(examples(names), longest=3), epochs=6, rate=0.003, dropout=0.3)
    network.save(FOLDER / "network.npz")
    (FOLDER / "names.xz").write_bytes(fit(examples(names, -1)))
    (FOLDER / "words.xz").write_bytes(fit(examples(names + words, -1), most_ngrams=350_000))
    (FOLDER / "written.txt.xz").write_bytes(lzma.compress(written_words(folder, names).encode()))
    lines = "".join(f"{typed} {written}\n" for typed, written in corpus)
    (FOLDER / "corpus.txt.xz").write_bytes(lzma.compress(lines.encode()))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "--tuning" in sys.argv)
