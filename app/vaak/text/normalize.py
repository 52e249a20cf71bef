"""One sentence, from its written form to its spoken form."""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.languages import Language, languages
from vaak.text.mapped import MappedText
from vaak.text.reading.reader import read
from vaak.text.reading.wording import wording
from vaak.text.spelling import has_indic

_PLAIN_PUNCTUATION = str.maketrans("‘’ʼ“”„‐‑‒", "'''\"\"\"---")
# Most sentences are only words and a stop, and none of the rules has anything to do.
_PLAIN = regex.compile(
    r"(?!.*(?:[A-Z]{2}|[IVX]\b|St\b|\p{Greek}))[\p{L}\p{M}]++(?:,? [\p{L}\p{M}]++)*+[.!?।]?"
)
# Within a sentence, engines run the words on either side of an ellipsis together.
_INNER_ELLIPSIS = regex.compile(r" ?(?:…|\.(?: ?\.){2,}+)(?= ?[\p{L}\d\p{Sc}])")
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
    table |= languages()["en"].short_forms | languages()[code].short_forms
    whole_word = r"(?<![\w.@/-])\L<short>(?:(?<=[.॰०])|(?![\w@/]|\.\w))"
    return regex.compile(whole_word, short=list(table)), table


def spoken_form(sentence: MappedText, language: Language | None) -> MappedText:
    """With no `language`, such as for a German voice, numbers are left to the engine."""
    text = sentence.respelt(sentence.text.translate(_PLAIN_PUNCTUATION))
    text = _expand(text, language) if language else text
    if _PLAIN.fullmatch(text.text):
        return text
    text = text.sub(_INNER_ELLIPSIS, ", ")
    text = text.sub(_PIPES, "।" if has_indic(text.text) else ".")
    if language:
        text = read(text, wording(language.code))
    for pattern in _REMOVALS:
        text = text.sub(pattern, "")
    return text.sub(_AFTER_UNSPACED_COMMA, " ")


@cache
def warm_up(code: str) -> None:
    """Compiles a language's rules. It takes long enough to stall other streams."""
    spoken_form(MappedText.as_written("Mr. X: ₹5-6, 7 or 1234."), languages().get(code))


def _expand(text: MappedText, language: Language) -> MappedText:
    pattern, table = _expansions(language.code)

    def expand(found: regex.Match[str]) -> str:
        if found[0][-1] not in ".॰०":
            return table[found[0]]
        return table[found[0]] + ("." if found.end() == len(found.string) else " ")

    return text.sub(pattern, expand)
