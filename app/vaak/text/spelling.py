"""One spelling for text that Unicode can write in several ways."""

import unicodedata

import regex

from vaak.text.mapped import MappedText
from vaak.text.scripts import INDIAN_WORD

_VIRAMA = r"\p{Canonical_Combining_Class=Virama}"
# A joiner shapes a conjunct only beside a virama. Anywhere else it is a stray.
_STRAY_JOINER = regex.compile(rf"(?<!{_VIRAMA})[\u200c\u200d](?!{_VIRAMA})")

# Letters that older keyboards build from parts, and that NFC leaves alone.
_BUILT_LETTERS = {
    "ണ്\u200d": "ൺ",
    "ന്\u200d": "ൻ",
    "ര്\u200d": "ർ",
    "ല്\u200d": "ൽ",
    "ള്\u200d": "ൾ",
    "ക്\u200d": "ൿ",
    "ൎ": "ർ",  # The dot reph, which is stored where it is said.
    "ত্\u200d": "ৎ",
    "अा": "आ",
    "अो": "ओ",
    "अौ": "औ",
    "अॉ": "ऑ",
    "एे": "ऐ",
    "অা": "আ",
    "અા": "આ",
    "ਅਾ": "ਆ",
    "ଅା": "ଆ",
    "୷": "।",
    "ଯ଼": "ୟ",
    "ଓ୍ବ": "ୱ",
    "ଓ୍ଵ": "ୱ",
    "ଓ୍ୱ": "ୱ",
    # Odia's ba, va and wa look the same under another letter.
    "ମ୍ୱ": "ମ୍ବ",
    "ମ୍ଵ": "ମ୍ବ",
    "ଵ": "ୱ",
}
_BUILT = regex.compile("|".join(_BUILT_LETTERS))
# One conjunct, as fonts have had it typed. In "Henry" and "enrol" the letters are apart.
_MALAYALAM_NTA = regex.compile(r"ൻ്റ|ന്\u200cറ|ൻറ(?!(?<=ഹെ..)ി|(?<=എ..)[ോി])")
# So do its ja and ya. Under a reph, the letter is written whole, and is a ja.
_ODIA_YA = regex.compile(r"୍ଯ(?<!ର..)")
# A letter that is typed for the zero that it looks like. After a six, it means "sixth".
_ODIA_ZERO = regex.compile(r"ଠ(?<=[୦-୫୭-୯].)(?![\p{L}\p{M}])")
# Newspapers' fonts leave a ring for the anusvara. After a digit, or before C or F, it is a degree.
_ODIA_ANUSVARA = regex.compile(r"˚(?<=(?=\p{Oriya})[\p{L}\p{M}].)(?![CF])")
# The short form of "date", typed against its number with no stop.
_ODIA_DATE_MARK = regex.compile(r"(?<!\w)ତା(?=\d)")
_WORD = regex.compile(r"\S+")
_LETTER = regex.compile(r"\p{L}")


def canonical(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", _STRAY_JOINER.sub("", text))
    text = _BUILT.sub(lambda built: _BUILT_LETTERS[built[0]], text)
    text = _ODIA_YA.sub("୍ୟ", text)
    text = _ODIA_ZERO.sub("୦", text)
    text = _ODIA_ANUSVARA.sub("ଂ", text)
    text = _ODIA_DATE_MARK.sub("ତା.", text)
    return _MALAYALAM_NTA.sub("ന്റ", text)


def canonical_mapped(text: MappedText) -> MappedText:
    if canonical(text.text) == text.text:
        return text
    return text.sub(_WORD, lambda word: canonical(word[0]))


def has_letter(text: str) -> bool:
    return _LETTER.search(text) is not None


def has_letter_or_digit(text: str) -> bool:
    return any(each.isalpha() or each.isdecimal() for each in text)


def has_indic(text: str) -> bool:
    return INDIAN_WORD.search(text) is not None
