"""One sentence, from its written form to its spoken form."""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.languages import Language, languages
from vaak.text.mapped import MappedText
from vaak.text.numbers import number_reader
from vaak.text.spelling import has_indic

_PLAIN_PUNCTUATION = str.maketrans("‘’ʼ“”„‐‑‒", "'''\"\"\"---")
_NUMBER_SIGN = regex.compile(r"\b[Nn]o\. ?(?=\d)")
# Most sentences are only words and a stop, and none of the rules has anything to do.
_PLAIN = regex.compile(r"[\p{L}\p{M}]++(?:,? [\p{L}\p{M}]++)*+[.!?।]?")
_PIPES = regex.compile(r" ?\|++")
_EMPTY_BRACKETS = r"\(\s*+\)"
_FOURTH_REPEAT = r"(?<=([^\w\s])\1\1)\1++"
_SECOND_SPACE = r"(?<= ) ++"
_SPACE_BEFORE_STOP = r" (?=[,;:!?।॥]|\.(?!\w))"
_COMMA_BEFORE_STOP = r",(?=[,.!?।])"
_LOOSE_ENDS = r"\A[\s,;:.!?।॥)-]++|(?<=,),++|\s\Z"
# In order: each removal may leave work for the next.
_REMOVALS = [
    regex.compile(pattern)
    for pattern in (
        _EMPTY_BRACKETS,
        _FOURTH_REPEAT,
        _SECOND_SPACE,
        _SPACE_BEFORE_STOP,
        _COMMA_BEFORE_STOP,
        _LOOSE_ENDS,
    )
]
_AFTER_UNSPACED_COMMA = regex.compile(r"(?<=,)(?=\p{L})")


@cache
def _expansions(code: str) -> tuple[regex.Pattern[str], dict[str, str]]:
    table = {
        short: full
        for language in (languages()["en"], languages()[code])
        for short, full in (language.abbreviations | language.closing_abbreviations).items()
        if full
    }
    return regex.compile(r"(?<![\w.])\L<short>", short=list(table)), table


def spoken_form(sentence: MappedText, language: Language | None) -> MappedText:
    """With no `language`, such as for a German voice, numbers are left to the engine."""
    text = sentence.respelt(sentence.text.translate(_PLAIN_PUNCTUATION))
    text = _expand(text, language) if language else text
    if _PLAIN.fullmatch(text.text):
        return text
    text = text.sub(_PIPES, "।" if has_indic(text.text) else ".")
    if language:
        text = _read_symbols(number_reader(language.code).read(text), language)
    for pattern in _REMOVALS:
        text = text.sub(pattern, "")
    return text.sub(_AFTER_UNSPACED_COMMA, " ")


def warm_up(language: Language) -> None:
    spoken_form(MappedText.as_written("It is 5."), language)


def _expand(text: MappedText, language: Language) -> MappedText:
    pattern, table = _expansions(language.code)

    def expand(found: regex.Match[str]) -> str:
        return table[found[0]] + ("." if found.end() == len(found.string) else " ")

    return text.sub(pattern, expand).sub(_NUMBER_SIGN, "number ")


_SYMBOL = regex.compile(r"[&=×₹%]| [+*] |(?<=\w)\+(?=\w)| [<>] ")


def _read_symbols(text: MappedText, language: Language) -> MappedText:
    patterns = language.patterns
    words = {
        "&": patterns.ampersand,
        "=": patterns.equals,
        "+": patterns.plus,
        "×": patterns.times,
        "*": patterns.times,
        "₹": language.money["rupee"].rpartition("|")[2],
        "%": language.units["%"].replace("{}", ""),
        **({"<": "less than", ">": "greater than"} if language.code == "en" else {}),
    }
    return text.sub(_SYMBOL, lambda found: f" {words.get(found[0].strip(), found[0].strip())} ")
