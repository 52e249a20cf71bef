"""One sentence, from its written form to its spoken form."""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.languages import Language, languages
from vaak.text.numbers import number_reader
from vaak.text.spelling import has_indic

_PLAIN_PUNCTUATION = str.maketrans("‘’ʼ“”„‐‑‒", "'''\"\"\"---")
_NUMBER_SIGN = regex.compile(r"\b[Nn]o\. ?(?=\d)")
# Most sentences are only words and a stop, and none of the rules has anything to do.
_PLAIN = regex.compile(r"[\p{L}\p{M}]++(?:,? [\p{L}\p{M}]++)*+[.!?।]?")
_PIPES = regex.compile(r" ?\|++")
_TIDYING = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\(\s*+\)", ""),
        (r"([^\w\s])\1{3,}+", r"\1\1\1"),
        (r"[ \u00a0]{2,}+", " "),
        (r" (?=[,;:!?।॥]|\.(?!\w))", ""),
        (r",(?=[,.!?।])", ""),
        (r",(?=\p{L})", ", "),
        (r"\A[\s,;:.!?।॥)-]++|(?<=,),++|\s\Z", ""),
    )
]


@cache
def _expansions(code: str) -> tuple[regex.Pattern[str], dict[str, str]]:
    table = {
        short: full
        for language in (languages()["en"], languages()[code])
        for short, full in (language.abbreviations | language.closing_abbreviations).items()
        if full
    }
    return regex.compile(r"(?<![\w.])\L<short>", short=list(table)), table


def spoken_form(sentence: str, language: Language | None) -> str:
    """With no `language`, such as for a German voice, numbers are left to the engine."""
    text = sentence.translate(_PLAIN_PUNCTUATION)
    text = _expand(text, language) if language else text
    if _PLAIN.fullmatch(text):
        return text
    text = _PIPES.sub("।" if has_indic(text) else ".", text)
    if language:
        text = _read_symbols(number_reader(language.code).read(text), language)
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text


def _expand(text: str, language: Language) -> str:
    pattern, table = _expansions(language.code)

    def expand(found: regex.Match[str]) -> str:
        return table[found[0]] + ("." if found.end() == len(text) else " ")

    return _NUMBER_SIGN.sub("number ", pattern.sub(expand, text))


_SYMBOL = regex.compile(r"[&=×₹%]| [+*] |(?<=\w)\+(?=\w)| [<>] ")


def _read_symbols(text: str, language: Language) -> str:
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
    return _SYMBOL.sub(lambda found: f" {words.get(found[0].strip(), found[0].strip())} ", text)
