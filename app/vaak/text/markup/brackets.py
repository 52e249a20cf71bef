"""Whether something in square brackets is an aside, or is a word of its sentence."""

from __future__ import annotations

import regex

from vaak.text.languages import sentence_marks
from vaak.text.markup.constructs import OPENS_INDEX
from vaak.text.markup.tokens import CONTEXT
from vaak.text.reading.wording import wording

# What other vendors' models perform. These are no part of a sentence, wherever they stand.
_SOUND = regex.compile(
    r"""(?ix) (?:\w+\ )?(?:
        (?:laugh|sigh|gasp|groan|sniff|snort|gulp|whisper|stammer|yawn|scoff)(?:s|ing)?
      | (?:chuckl|giggl|sniffl|exhal|inhal|hesitat)(?:es?|ing)
      | laughter | applause | coughs | sobs | cries | shouts | breathes | pauses | clears\ throat
      | (?:long|short)\ pause | deep\ breath
    )(?:\ \w+)?"""
)
# These are ordinary words too, so they direct only a sentence that they open.
_MANNER = regex.compile(
    r"""(?ix) (?:\w+\ )?(?: excited(?:ly)? | sarcastic(?:ally)? | curious(?:ly)? | nervous(?:ly)?
      | cheerful(?:ly)? | angry | angrily | sad(?:ly)? | happy | happily | calm(?:ly)? | softly
      | crying | sobbing | shouting | cough(?:ing)? | music )(?:\ (?:tone|voice|playing|plays))?"""
)
_OPENS_SENTENCE = regex.compile(rf"""(?:\A|[\n.!?…:\]>{sentence_marks()}])["'”’“‘*_ ]*\Z""")
_SENTENCE_BEGINS = regex.compile(r"""\s*+[\p{L}\d"'“‘\[*]""")
_AFTER_LABEL = regex.compile(r"[:=][*_ ]*\Z")
_LAST_CLAUSE = regex.compile(rf"[^\n.!?{sentence_marks()}]*\Z", regex.REVERSE)
_STOP = regex.compile(rf"[.,;{sentence_marks()}]")
# A sentence cannot end on one of these, so the number after it is a part of that sentence.
_NEEDS_A_NUMBER = regex.compile(
    r"""(?ix) is|are|was|be|of|in|on|at|to|by|for|from|with|and|or|the|a|see|say|press|choose|select
      |pick|enter|reply|use|option|choice|item|menu|key|button|line|index|answer|figure|equation
      |विकल्प|नंबर|संख्या|दबाएँ|दबाएं|चुनें|\W+"""
)
_VARIABLE = regex.compile(
    r"(?:(?<!\w)[A-Za-z][a-z]{0,2}|[a-z\]][._][a-z]+)(?:\[\w+\])*\Z", regex.REVERSE
)
_PARTICIPLE = regex.compile(r"\w+(?:ed|wn|ly)|al")
_FEWEST_WORDS_OF_A_CLAIM = 4
_INDEX = regex.compile(OPENS_INDEX, regex.VERBOSE)


def is_index(token: regex.Match[str]) -> bool:
    return _INDEX.match(token.string, token.start()) is not None


def is_aside(token: regex.Match[str], has_citations: bool) -> bool:
    """A text that already `has_citations` is likely to have more."""
    before = token.string[max(0, token.start() - CONTEXT) : token.start()]
    after = token.string[token.end() : token.end() + 10]
    if token["manner"]:
        return _is_stage_direction(token["manner"], before, after)
    return _is_citation(before, after, has_citations)


def _is_stage_direction(words: str, before: str, after: str) -> bool:
    begins_sentence = _SENTENCE_BEGINS.match(after) is not None
    if _SOUND.fullmatch(words):
        return begins_sentence or not _AFTER_LABEL.search(before)
    if words.istitle() and after.lstrip()[:1].islower():  # "[Sad] is its title."
        return False
    return bool(_MANNER.fullmatch(words) and _OPENS_SENTENCE.search(before) and begins_sentence)


def _is_citation(before: str, after: str, has_citations: bool) -> bool:
    """For numbers. "Press [1] for sales" and "row[1]" have none."""
    if _VARIABLE.search(before):
        return False
    if after.startswith("[") or not before[-1:].isspace():
        return not before.endswith(("(", "[", "=", ":"))
    clause = _LAST_CLAUSE.search(before)
    assert clause
    words = clause[0].split()
    if not words:  # It follows a stop, and may open the next sentence.
        return bool(before.strip()) and not before.rstrip(" ").endswith("\n") and _ends(after)
    if not _STOP.match(after) or _calls_for_a_number(words[-1].strip("*_")):
        return False
    is_claim = len(words) >= _FEWEST_WORDS_OF_A_CLAIM or _PARTICIPLE.fullmatch(words[-1])
    return has_citations or bool(is_claim)


def _ends(after: str) -> bool:
    return after.startswith("\n") or _STOP.match(after) is not None


def _calls_for_a_number(word: str) -> bool:
    cues = wording("en").cues.of(word) if word else frozenset()
    is_cue = not cues.isdisjoint(("code", "identifier", "number", "score", "series", "address"))
    return word.endswith(":") or is_cue or bool(_NEEDS_A_NUMBER.fullmatch(word))
