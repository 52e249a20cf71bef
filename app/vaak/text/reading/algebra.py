"""Algebra and code that are typed as plain text, where a sign might pass for punctuation."""

from __future__ import annotations

import regex

from vaak.text.mapped import MappedText
from vaak.text.maths.vocabulary import vocabulary
from vaak.text.reading.wording import Wording

_HAS_A_SIGN = regex.compile(r"[/*–-]")
_DERIVATIVE = regex.compile(
    r"""(?x)(?<![\w/])(?:
        d(?P<top>[A-Zb-df-hj-np-z\p{Greek}]?)[ ]?/[ ]?d(?P<bottom>[A-Za-z\p{Greek}])
      | d(?P<top>[AC-Z])/d(?P<bottom>[a-z]{2,3}|[A-Za-z]\d) )(?![\w/])"""
)
# Such as +A*BC, in which the place of each sign is the whole point.
_STARRED = regex.compile(
    r"(?<![\w*+/^-])(?=[A-Z+/^-]{0,40}+\*)(?=[*+/^-]*+[A-Z][*+/^-]*+[A-Z])[A-Z*+/^-]{3,40}+(?!\w)"
)
_SUBTRACTED = regex.compile(
    r"""(?x)(?: (?<=(?:=[ ]?[a-z]{1,12}|\b[A-Z]{1,12}_[A-Z]{1,12})[ ])
      | (?<==[ ]?[A-Z]{1,12}_[A-Z]{1,12}) ) [-–][ ]?(?=\d{1,2}\b)"""
)


def with_algebra_said(sentence: MappedText, wording: Wording) -> MappedText:
    if not _HAS_A_SIGN.search(sentence.text):
        return sentence
    sentence = sentence.sub(_DERIVATIVE, lambda found: _derivative(found, wording))
    sentence = sentence.sub(_STARRED, lambda found: _starred(found[0], wording))
    return sentence.sub(_SUBTRACTED, "−")


def _derivative(found: regex.Match[str], wording: Wording) -> str:
    def differential(variable: str) -> str:
        is_letter = len(variable) == 1 and variable.isascii()
        return f"{wording.letters('d')} {wording.letters(variable) if is_letter else variable}"

    pattern = vocabulary(wording.language.code).patterns["derivative"]
    return wording.fill(pattern, differential(found["top"]).strip(), differential(found["bottom"]))


def _starred(written: str, wording: Wording) -> str:
    """With no other sign, the star may only hide a letter of a word."""
    patterns = wording.patterns
    is_sum = regex.search(r"[+/^-]|^(?:[A-Z]\*)+[A-Z]$", written)
    signs = {
        "*": patterns.times if is_sum else wording.symbol("*"),
        "+": patterns.plus,
        "-": patterns.minus,
        "/": wording.symbol("÷"),
        "^": wording.symbol("^"),
    }
    return " ".join(signs.get(part, part) for part in regex.findall(r"[A-Z]+|.", written))
