"""One sentence, from its written form to its spoken form."""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.abbreviations import expand, with_set_phrases
from vaak.text.languages import Language, languages, sentence_marks
from vaak.text.mapped import MappedText
from vaak.text.reading.memory import Memory
from vaak.text.reading.wording import wording
from vaak.text.scripts import has_brahmic

_MARKS = sentence_marks()
_PLAIN_PUNCTUATION = str.maketrans("‘’ʼ“”„‐‑‒", "'''\"\"\"---")
# Most sentences are only words and a stop, and none of the rules has anything to do.
_PLAIN = regex.compile(
    r"(?!.*(?:[A-Z]{2}|[IVX]\b|\b[ivx]{2}|\b[A-Z][rt]\b|[\p{Greek}\u1d62-\u1d65\u2c7c\u2090-\u209c]))"
    r"[\p{L}\p{M}]++(?:,? [\p{L}\p{M}]++)*+"
    rf"[.!?{_MARKS}]?"
)
# Within a sentence, engines run the words on either side of an ellipsis together. One that leans
# on a few digits hides the rest of an account's number.
_ELLIPSIS = regex.compile(
    r" (?:…|\.{2,}+)(?P<mask>(?=\d{3,6}\b))| ?(?:…|\.(?: ?\.){2,}+)(?= ?[\p{L}\d\p{Sc}])"
)
_PIPES = regex.compile(r" ?\|++")
_EMPTY_BRACKETS = r"\(\s*+\)"
_FOURTH_REPEAT = r"([^\w\s])\1\1\K\1++"
_SECOND_SPACE = r" \K ++"
_SPACE_BEFORE_STOP = rf" (?=[,;:!?{_MARKS}]|\.(?!\w))"
_COMMA_BEFORE_STOP = rf",(?=[,.!?{_MARKS}])"
_LOOSE_ENDS = rf"\A[\s,;:.!?{_MARKS})-]++|(?<=,),++|\s\Z"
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
_AFTER_UNSPACED_COMMA = regex.compile(r",\K(?=\p{L})")


def spoken_form(sentence: MappedText, language: Language | None, memory: Memory) -> MappedText:
    """With no `language`, such as for a German voice, numbers are left to the engine."""
    text = sentence.respelt(sentence.text.translate(_PLAIN_PUNCTUATION))
    text = expand(text, language) if language else text
    if _PLAIN.fullmatch(text.text):
        memory.remember(text.text)
        return text
    text = text.sub(_ELLIPSIS, lambda found: ", " if found["mask"] is None else " …")
    text = text.sub(_PIPES, "।" if has_brahmic(text.text) else ".")
    if language:
        from vaak.text.reading.reader import read  # Its rules are slow to compile.

        text = with_set_phrases(read(text, wording(language.code), memory), language)
    for pattern in _REMOVALS:
        text = text.sub(pattern, "")
    return text.sub(_AFTER_UNSPACED_COMMA, " ")


def is_english_sentence(text: str, language: str) -> bool:
    from vaak.text.latin import sentences  # It imports numpy, which is slow.

    return sentences.is_english_sentence(text, language)


@cache
def warm_up(code: str) -> None:
    """Compiles a language's rules. It takes long enough to stall other streams."""
    spoken_form(MappedText.as_written("Mr. X: ₹5-6, 7 or 1234."), languages().get(code), Memory())
