"""Reads a clause from left to right. At each place the rules propose, and one reading is chosen."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from vaak.text.languages import sentence_marks
from vaak.text.mapped import MappedText
from vaak.text.reading import dates, pairs
from vaak.text.reading.algebra import with_algebra_said
from vaak.text.reading.choice import AS_WRITTEN, choose
from vaak.text.reading.context import Context
from vaak.text.reading.memory import Memory
from vaak.text.reading.rule import Proposal
from vaak.text.reading.rules import GUESSES, LITERAL
from vaak.text.reading.subscripts import with_subscripts_said
from vaak.text.reading.typing_slips import tidied
from vaak.text.reading.units import with_compound_units, with_rates
from vaak.text.reading.wording import WORD_START, Wording

# Plain words, which are nearly all of any text, are passed over without trying a rule.
_WORTH_TRYING = rf"""(?P<digit>\d|(?<![\w.])\.\d)
  | (?P<letter>\p{{Greek}} | {WORD_START}(?=\p{{L}})(?:
        [A-Z](?![a-z]{{2}}) | [A-Za-z][A-Za-z_+-]{{0,63}}+(?:[\d@]|\.\w) | v\. | «currencies»
      | [ivx]{{2,7}}\b | [ivx]\)
      | (?=\w++(?:\.|[ ]?[\d:–-]|[ ][A-Za-z]{{1,3}}\b|[ ]\p{{Sc}})|[A-Z])
        (?:«number_words» | «doubtful_forms» | «teams» | I«english_ordinals» | {dates.ANY_NAME})
        (?![a-z])))
  | (?P<sign>[^\p{{L}}\p{{M}} ,.!?{sentence_marks()}'"])"""
# Where live text may be cut, and so where no rule may look past.
_CLAUSE_END = regex.compile(r"[,;:] (?<=\D..)\K")
_DASH = regex.compile(r" ?[-–—] ?")
_OPERAND = regex.compile(r"[\p{L}\p{M}]*")
_LONGEST_CODE = 20


def read(sentence: MappedText, wording: Wording, memory: Memory) -> MappedText:
    """The sentence without digits or signs."""
    sentence = with_rates(with_compound_units(sentence, wording), wording)
    sentence = with_subscripts_said(with_algebra_said(sentence, wording), wording)
    sentence = tidied(sentence, wording)
    edits, offset = [], 0
    for clause in _CLAUSE_END.split(sentence.text):
        context = Context(clause, wording, memory)
        shift = offset - context.start
        edits += [(start + shift, end + shift, words) for start, end, words in _edits(context)]
        memory.remember(clause)
        offset += len(clause)
    return sentence.replace(edits)


def _edits(context: Context) -> Iterator[tuple[int, int, str]]:
    text, phrases = context.text, list(_phrases(context))
    for (start, phrase), (next_start, following) in pairwise([*phrases, (len(text), None)]):
        assert phrase
        words, gap = phrase.words.strip(), text[phrase.end : next_start]
        if following and _DASH.fullmatch(gap):
            sides = pairs.Sides(start, phrase, next_start, following)
            words = choose(pairs.around_dash(sides, context), context, start).words
            gap = " "
        elif following and gap == " " and (text[phrase.end - 1] + text[next_start]).isdigit():
            gap = ", "  # Or "2000 8" would be heard as one number.
        yield start, phrase.end, _spaced(words, text, start, phrase.end)
        if following:
            yield phrase.end, next_start, gap


def _phrases(context: Context) -> Iterator[tuple[int, Proposal]]:
    position, worth_trying = context.start, context.wording.pattern(_WORTH_TRYING)
    while place := worth_trying.search(context.text, position):
        start = place.start()
        phrase = _phrase_at(start, str(place.lastgroup), context)
        if phrase:
            context.previous = phrase.kind, phrase.end
            yield start, phrase
        position = phrase.end if phrase else start + 1


def _phrase_at(start: int, opening: str, context: Context) -> Proposal | None:
    """None if the text is to stay as it is."""
    guesses = list(GUESSES[opening].proposals(context, start))
    literal = LITERAL[opening].proposals(context, start)
    as_written = next(literal, None)
    if as_written is None and not guesses:
        return None
    as_written = as_written or Proposal(context.text[start : guesses[0].end], start)
    phrase = choose([as_written._replace(kind=AS_WRITTEN), *guesses], context, start)
    if phrase.end == start:
        return None
    if phrase.kind == "code":
        context.memory.codes.append(context.text[start : phrase.end][:_LONGEST_CODE])
    if phrase.kind == "comparison":
        return _with_operand(phrase, context)
    ending = context.wording.ending_at(context.text, phrase.end) if phrase.words.strip() else None
    if ending is None:
        return phrase
    words = context.wording.attach(phrase.words, ending["ending"])
    return phrase._replace(words=words, end=ending.end())


def _with_operand(comparison: Proposal, context: Context) -> Proposal:
    """An Indian language says what follows the sign before the words for the sign."""
    text, start = context.text, comparison.end
    operand = None
    if not comparison.words.endswith("{}"):
        place = context.wording.pattern(_WORTH_TRYING).match(text, start)
        word = _OPERAND.match(text, start)
        assert word
        is_amount = place is not None and not text.startswith(("<", ">", "≤", "≥"), start)
        operand = _phrase_at(start, str(place.lastgroup), context) if place and is_amount else None
        operand = operand or Proposal(word[0], word.end())
    if operand is None or not operand.words:
        return comparison._replace(words=regex.sub(r"\{\}\S*", "", comparison.words))
    words = context.wording.fill(comparison.words, operand.words)
    return comparison._replace(words=words, end=operand.end)


def _spaced(words: str, text: str, start: int, end: int) -> str:
    """Parts a reading from letters that touched what it stands for."""

    def gap(neighbour: str) -> str:
        return " " if neighbour and unicodedata.category(neighbour)[0] in "LMNS" else ""

    trailing = (
        " " if text[end - 1] == " " or text.startswith("(", end) else gap(text[end : end + 1])
    )
    is_raised_on_a_bracket = text.startswith((")²", ")³"), start - 1)
    leading = " " if is_raised_on_a_bracket else gap(text[max(0, start - 1) : start])
    return leading + words + trailing if words else trailing
