"""Indian scripts as phonemes that Kokoro's Hindi voices can say.

The scripts are nearly phonemic, so a word is put into Devanagari, loses the vowels that its
language leaves unsaid, and is read letter by letter. Its language's file has the sounds.
"""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.aksharas import Akshara, aksharas, drop_final_vowel, drop_medial_vowels
from vaak.text.languages import Language, Phonology, language_of_script, languages
from vaak.text.scripts import to_devanagari

INDIAN_WORD = regex.compile(
    r"[\u0900-\u0963\u0970-\u0d7f][\u0900-\u0963\u0970-\u0d7f\u200c\u200d]*"
)
_NASAL_BEFORE = {
    **dict.fromkeys("कखगघ", "ŋ"),
    **dict.fromkeys("पफबभम", "m"),
    **dict.fromkeys("टठडढ", "ɳ"),
    **dict.fromkeys("चछजझतथदधन", "n"),
}
_NASALISED = "\u0303"
_VOWEL = "[aeiouəʌɪʊɛɔ]"
_CONSONANT = r"(?:[^aeiouəʌɪʊɛɔʰː\u0303-]ʰ?)"
_SYLLABLE = regex.compile(rf"(?P<vowel>{_VOWEL}+)(?P<long>\u0303?ː)?(?P<rest>[^{_VOWEL[1:-1]}]*)")


def language_of_word(word: str, usual: str) -> Language:
    """The usual one, unless the word is in another's script."""
    written, own = language_of_script(word), languages().get(usual)
    if written is None:  # Odia, which sounds its vowels as Sanskrit does.
        return languages()["sa"]
    return own if own and own.script == written.script else written


def word_phonemes(word: str, phonology: Phonology) -> str:
    parts = aksharas(to_devanagari(_rewritten(word, phonology.respell)))
    if phonology.drops != "none":
        drop_final_vowel(parts, phonology.drops_after_clusters)
    if phonology.drops == "medial":
        drop_medial_vowels(parts)
    sounds = "".join(
        _sounds(part, parts[index + 1 : index + 2], phonology) for index, part in enumerate(parts)
    )
    sounds = _with_exceptions(_rewritten(sounds, phonology.changes), phonology)
    # A doubled consonant is written long, with any aspiration after it.
    sounds = regex.sub(r"([kɡcɟʈɖtdpb])\1(ʰ?)", r"\1ː\2", sounds)
    return _stressed(sounds, phonology)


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
    if akshara.mark != "ं":
        mark = letters.get(akshara.mark, "")
    else:
        mark = _NASAL_BEFORE.get(
            following[0].consonant[:1] if following else "", phonology.anusvara
        )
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
