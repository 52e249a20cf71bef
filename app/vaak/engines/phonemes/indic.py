"""Indian scripts as phonemes that Kokoro's Hindi voices can say.

The scripts are nearly phonemic, so a word is put into Devanagari, loses the vowels that its
language leaves unsaid, and is read letter by letter. Its language's file has the sounds.
Where spelling does not give the sound, as in Bengali, the file names a learnt model.
A script that is not Brahmic is read by its own letters, or by an espeak voice that the file names.
"""

from __future__ import annotations

from functools import cache

import regex

from vaak.engines.phonemes import espeak, ipa
from vaak.engines.phonemes.learnt import learnt_sounds, with_learnt_vowels
from vaak.text.aksharas import ANUSVARA, Akshara, aksharas, drop_final_vowel, drop_medial_vowels
from vaak.text.languages import Phonology
from vaak.text.scripts import INDIAN_WORD, has_brahmic, to_devanagari

_NASALISED = "\u0303"
_VOWEL = "[aeiouəʌɪʊɛɔ]"
_CONSONANT = r"(?:[^aeiouəʌɪʊɛɔʰː\u0303-]ʰ?)"
_SYLLABLE = regex.compile(rf"(?P<vowel>{_VOWEL}+)(?P<long>\u0303?ː)?(?P<rest>[^{_VOWEL[1:-1]}]*)")


def word_phonemes(word: str, phonology: Phonology) -> str:
    word = _rewritten(word, phonology.respell)
    if phonology.espeak:
        return _rewritten(_by_espeak(word, phonology.espeak), phonology.changes)
    sounds = _by_model(word, phonology) or _by_rule(word, phonology)
    sounds = _with_exceptions(_rewritten(sounds, phonology.changes), phonology)
    # A doubled consonant is written long, with any aspiration after it.
    sounds = regex.sub(r"([kɡcɟʈɖtdpb])\1(ʰ?)", r"\1ː\2", sounds)
    return _stressed(sounds, phonology)


def _by_model(word: str, phonology: Phonology) -> str | None:
    return learnt_sounds(word, phonology.model) if phonology.model else None


def _by_rule(word: str, phonology: Phonology) -> str:
    return _by_aksharas(word, phonology) if has_brahmic(word) else _by_letters(word, phonology)


def _by_espeak(word: str, voice: str) -> str:
    sounds = " ".join(map("".join, espeak.phonemes(espeak.Alphabet(voice), word)))
    return ipa.respelt(sounds, ipa.table("espeak_flaps"))


def _by_letters(word: str, phonology: Phonology) -> str:
    """A letter or a sign that the file does not list is silent."""
    return INDIAN_WORD.sub("", ipa.respelt(word, phonology.letters))


def _by_aksharas(word: str, phonology: Phonology) -> str:
    parts = aksharas(to_devanagari(word))
    if phonology.drops != "none":
        drop_final_vowel(parts, phonology.drops_after_clusters)
    if phonology.drops == "medial":
        drop_medial_vowels(parts)
    if phonology.vowel_model:
        parts = with_learnt_vowels(word, parts, phonology.vowel_model)
    return "".join(
        _sounds(part, parts[index + 1 : index + 2], phonology) for index, part in enumerate(parts)
    )


def _rewritten(text: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = _compiled(pattern).sub(replacement, text)
    return text


def _with_exceptions(sounds: str, phonology: Phonology) -> str:
    sounds = f"^{sounds}$"
    for wrong, right in map(_exception, phonology.exceptions):
        sounds = sounds.replace(wrong, right)
    return "".join(phonology.said_as.get(sound, sound) for sound in sounds[1:-1]).replace(
        "ː\u0303", "\u0303"
    )


@cache
def _exception(written: str) -> tuple[str, str]:
    before, wrong, right, after = regex.split("[(>)]", written)
    return before + wrong + after, before + right + after


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    classes = {"V": _VOWEL, "C": _CONSONANT}
    return regex.compile(regex.sub("[VC]", lambda found: classes[found[0]], pattern))


def _sounds(akshara: Akshara, following: list[Akshara], phonology: Phonology) -> str:
    letters = phonology.letters
    consonant = letters.get(akshara.consonant, letters.get(akshara.consonant[:1], ""))
    vowel = letters.get(akshara.vowel, "")
    if akshara.mark != ANUSVARA:
        mark = letters.get(akshara.mark, "")
    else:
        stop = following[0].consonant[:1] if following else ""
        nasals = (nasal for nasal, stops in phonology.nasals.items() if stop and stop in stops)
        mark = next(nasals, phonology.anusvara)
    if mark == _NASALISED:
        return consonant + vowel.removesuffix("ː") + mark
    return consonant + vowel + mark


def _stressed(sounds: str, phonology: Phonology) -> str:
    syllables = list(_SYLLABLE.finditer(sounds))
    if not syllables:
        return sounds

    def weight(syllable: regex.Match[str]) -> int:
        consonants = len(regex.sub("[ʰ\u0303]", "", syllable["rest"]))
        return bool(syllable["long"]) + (consonants > (syllable is not syllables[-1]))

    stressed = syllables[0]
    if phonology.stress == "heaviest" and len(syllables) > 1:
        last, earlier = syllables[-1], max(syllables[-2::-1], key=weight)
        stressed = last if weight(last) > max(1, weight(earlier)) else earlier
    start = stressed.start()
    return f"{sounds[:start]}ˈ{regex.sub('^ə', 'ʌ', sounds[start:])}"
