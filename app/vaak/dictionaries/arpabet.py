"""The CMU dictionary's alphabet, as American IPA."""

import re

_VOWELS = {
    "AA": "ɑ",
    "AE": "æ",
    "AH": "ʌ",
    "AO": "ɔ",
    "AW": "aʊ",
    "AX": "ə",
    "AY": "aɪ",
    "EH": "ɛ",
    "ER": "ɜɹ",
    "EY": "eɪ",
    "IH": "ɪ",
    "IY": "i",
    "OW": "oʊ",
    "OY": "ɔɪ",
    "UH": "ʊ",
    "UW": "u",
}
_WEAK_VOWELS = {"AH0": "ə", "ER0": "əɹ"}
_CONSONANTS = {
    **{letter: letter.lower() for letter in "BDFKLMNPSTVWZ"},
    "CH": "tʃ",
    "DH": "ð",
    "G": "ɡ",
    "HH": "h",
    "JH": "dʒ",
    "NG": "ŋ",
    "R": "ɹ",
    "SH": "ʃ",
    "TH": "θ",
    "Y": "j",
    "ZH": "ʒ",
}
_STRESS_MARKS = {"1": "ˈ", "2": "ˌ"}


def as_ipa(arpabet: str) -> str:
    """A stress mark stands just before its vowel, as the voices were trained to find it."""
    return "".join(map(_sound, arpabet.upper().split()))


def _sound(symbol: str) -> str:
    if sound := _CONSONANTS.get(symbol) or _WEAK_VOWELS.get(symbol):
        return sound
    vowel = re.fullmatch(r"([A-Z]{2})([012]?)", symbol)
    if not vowel or vowel[1] not in _VOWELS:
        raise ValueError(f"{symbol[:20]!r} is not a sound of CMU Arpabet")
    return _STRESS_MARKS.get(vowel[2], "") + _VOWELS[vowel[1]]
