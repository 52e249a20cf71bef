"""Indian scripts as phonemes that Kokoro's Hindi voices can say.

The scripts are nearly phonemic, so a word is put into Devanagari, loses the vowels that its
language leaves unsaid, and is read letter by letter. Its language's file has the sounds.
"""

from __future__ import annotations

import regex

from vaak.text.aksharas import Akshara, aksharas, drop_final_vowel, drop_medial_vowels
from vaak.text.languages import Phonology
from vaak.text.scripts import to_devanagari

_NASAL_BEFORE = {
    **dict.fromkeys("कखगघ", "ŋ"),
    **dict.fromkeys("पफबभम", "m"),
    **dict.fromkeys("टठडढ", "ɳ"),
    **dict.fromkeys("चछजझतथदधन", "n"),
}
_NASALISED = "\u0303"
_VOWEL = "[aeiouəʌɪʊɛɔ]"
_SYLLABLE = regex.compile(rf"(?P<vowel>{_VOWEL}+)(?P<long>\u0303?ː)?(?P<rest>[^{_VOWEL[1:-1]}]*)")


def word_phonemes(word: str, phonology: Phonology) -> str:
    parts = aksharas(to_devanagari(_rewritten(word, phonology.respell)))
    if phonology.drops != "none":
        drop_final_vowel(parts, phonology.drops_after_clusters)
    if phonology.drops == "medial":
        drop_medial_vowels(parts)
    sounds = "".join(
        _sounds(part, parts[index + 1 : index + 2], phonology) for index, part in enumerate(parts)
    )
    # A doubled consonant is written long, with any aspiration after it.
    sounds = regex.sub(r"([kɡcɟʈɖtdpb])\1(ʰ?)", r"\1ː\2", _rewritten(sounds, phonology.changes))
    return _stressed(sounds, phonology)


def _rewritten(text: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = regex.sub(pattern.replace("V", _VOWEL), replacement, text)
    return text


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
