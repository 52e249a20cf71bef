"""Words in capitals: acronyms that are spelt, Roman numerals and blood groups."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.acronyms import is_spelt, listed
from vaak.text.reading.context import Context
from vaak.text.reading.cues import FIGURE, LITTLE
from vaak.text.reading.rule import Match, Proposal, facts, rule

_SHOUTED_BEFORE = regex.compile(r"\b[A-Z]{2,}[ ,]+(?:[A-Z]\.[ ])*\Z", regex.REVERSE)
_SHOUTED_AFTER = regex.compile(r"[ ,]+(?:[A-Z]\.[ ])*[A-Z]{2,}\b")
_CAPITALS_BEFORE = regex.compile(r"(?:\b(?P<word>[A-Z]{2,})[ ,]+(?:[A-Z]\.?[ ])*)+\Z")
_CAPITALS_AFTER = regex.compile(r"(?:[ ,]+(?:[A-Z]\.?[ ])*(?P<word>[A-Z]{2,})\b)+")
_AFTER_THE = regex.compile(r"\b(?i:the) (?:U[SP] )?\Z")
_SMALL_LETTER = regex.compile(r"[^\P{L}A-Z]")
_LONGEST_INITIALS = 4
_ENDS_A_HEADING = regex.compile(r"[.:]? ?\Z|[.:)] | [-–—]")
_INITIAL_OF = regex.compile(r"\. ?\p{Lu}|-[A-HJ-UWYZ]\b")
_OPENS_AN_ITEM = regex.compile(r"(?<![A-Za-z]\(?)\Z")
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


@rule(r"(?<![A-Za-z\d'])(?P<capitals>[A-Z]{2,12}+)(?P<plural>'?s)?(?![A-Za-z\d]|'[A-Z])")
def acronym(found: Match, context: Context) -> str | None:
    wording, capitals = context.wording, found["capitals"]
    if capitals in listed()["either"]:
        if _is_among_shouted_words(found):
            return None
    elif not is_spelt(capitals) or _is_shouted_word(found, context):
        return None
    return wording.letters(capitals) + ("'s" if found["plural"] and wording.is_english else "")


def _is_among_shouted_words(found: Match) -> bool:
    """US is a word in "CALL US", but not in "the US IT sector", "US GDP" or "THE US"."""
    text, (start, end) = found.string, found.span()
    before = _CAPITALS_BEFORE.search(text, max(0, start - 40), start)
    after = _CAPITALS_AFTER.match(text, end, end + 40)
    earlier, later = (each.captures("word") if each else [] for each in (before, after))
    if _AFTER_THE.search(text, max(0, start - 10), start) and found[0] not in listed()["little"]:
        return False
    others = [each for each in earlier + later if each not in listed()["either"]]
    if others or not (earlier or later):
        return any(len(each) > _LONGEST_INITIALS or not is_spelt(each) for each in others)
    return not _SMALL_LETTER.search(text, max(0, start - 20), end + 20)


def _has_shouted_neighbour(found: Match) -> bool:
    text, (start, end) = found.string, found.span()
    before = _SHOUTED_BEFORE.search(text, max(0, start - 30), start)
    return bool(before or _SHOUTED_AFTER.match(text, end))


def _is_shouted_word(found: Match, context: Context) -> bool:
    """Among other capitals, JOHN is a word, though its shape would have it spelt."""
    capitals = found["capitals"]
    if len(capitals) < 4 or capitals in listed()["spelt"] or not regex.search("[AEIOUY]", capitals):
        return False
    if not (_has_shouted_neighbour(found) or capitals == found.string[context.start :]):
        return False
    from vaak.text import names  # Its word lists are slow to import.

    return names.is_english(capitals) or names.is_listed(capitals)


@rule(r"(?<![\w.])(?:[A-Z]\.){2,6}(?:[A-Z]\b)?")
def dotted_acronym(found: Match, context: Context) -> str:
    stop = "." if found.end() == len(found.string) and found[0].endswith(".") else ""
    return context.wording.letters(found[0].replace(".", "")) + stop


@rule(r"""(?<!\w)(?P<numeral>(?=[IVXLC])C{0,3}(?:X[CL]|L?X{0,3})(?:IX|IV|V?I{0,3}))(?<=[IVXLC])
    (?P<suffix>«english_ordinals»)?(?!\w|'[a-rt-z])""")
def roman_numeral(found: Match, context: Context) -> list[Proposal]:
    wording, numeral, end = context.wording, found["numeral"], found.end()
    value = _value_of(numeral)
    if found["suffix"]:  # "IInd" agrees with its number, and "Ind" does not.
        agrees = wording.in_english.ordinal(value).endswith(found["suffix"]) and value < 40
        return [Proposal(wording.ordinal(value), end, kind="ordinal")] if agrees else []
    if len(numeral) == 1 and value > 10:
        return []
    is_heading = context.opens_sentence(found.start()) and _ENDS_A_HEADING.match(found.string, end)
    seen = facts(
        one_letter=len(numeral) == 1,
        like_the_pronoun=numeral == "I" and context.word_before(found.start()).islower(),
        also_an_acronym=numeral in listed()["not_numerals"],
        over_forty=value > 40,
        heading=is_heading and (len(numeral) > 1 or end >= len(found.string) - 1),
        initial=len(numeral) == 1 and _INITIAL_OF.match(found.string, end),
        one_letter_before_a_word=len(numeral) == 1 and _is_before_a_word(end, context),
    )
    is_a_team = "after team" in context.clues(found.start(), end)
    numbers = context.in_english(end) if is_a_team else context.wording_for(found.start(), end)
    monarch = wording.patterns.monarch.format(wording.ordinal(value))
    return [Proposal(numbers.number(value), end, seen), Proposal(monarch, end, seen, "monarch")]


# After an equation's own words, such as "sub", it is a variable.
@rule(r"""(?<![\w'./@-]|\b«operators»[ ])
    (?P<numeral>(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?<=[ivx])(?![\w'@-]|\.\w)""")
def small_roman_numeral(found: Match, context: Context) -> Proposal:
    """As lists and laws number their parts."""
    text, (start, end), numeral = found.string, found.span(), found["numeral"]
    is_closed = text.startswith(")", end)
    opens_item = context.opens_sentence(start) or (start == context.start and end + 2 < len(text))
    seen = facts(
        one_letter=len(numeral) == 1,
        also_an_acronym=numeral.upper() in listed()["not_numerals"],
        bracketed=is_closed and _OPENS_AN_ITEM.search(text, max(0, start - 3), start),
        heading=opens_item and len(numeral) > 1 and text.startswith(".", end),
        in_a_lettered_list=f"({chr(ord(numeral[0]) - 1)})" in text[:start] and len(numeral) == 1,
    )
    return Proposal(context.wording_for(start, end).number(_value_of(numeral.upper())), end, seen)


@rule(r"[Ⅰ-ⅿ]{1,12}")
def numeral_sign(found: Match, context: Context) -> list[Proposal]:
    """Unicode's own Ⅳ is never an acronym."""
    wording, value = context.wording, _value_of(unicodedata.normalize("NFKC", found[0]).upper())
    words = context.wording_for(*found.span()).number(value)
    monarch = wording.patterns.monarch.format(wording.ordinal(value))
    senses = {"roman_numeral": words, "monarch": monarch}
    seen = facts(its_own_sign=True)
    return [Proposal(said, found.end(), seen, kind) for kind, said in senses.items()]


def _is_before_a_word(position: int, context: Context) -> bool:
    is_spaced = context.text.startswith(" ", position)
    return is_spaced and context.cues_after(position).isdisjoint(LITTLE | {"reigning"})


def _value_of(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


@rule(r"(?<![\w.'])(?P<short>«doubtful_forms»)(?P<stop>\.(?=[ ]))?(?![\w'])")
def doubtful_form(found: Match, context: Context) -> Proposal | None:
    """Bal is a balance or a name, and S. is a section or an initial."""
    short, words = found["short"], context.wording.english.doubtful_forms[found["short"]]
    if "law" not in context.wording.cues.of(words):
        return Proposal(words, found.end(), kind="bank_word")
    is_numbered = found["stop"] and FIGURE in context.cues_after(found.end())
    seen = facts(small_letter=short.islower())
    return Proposal(words, found.end(), seen, "section") if is_numbered else None


@rule(r"(?<!\w)(?P<team>«teams»)[ ](?P<word>«versus»)[ ](?P<team>«teams»)(?!\w)")
def fixture(found: Match, context: Context) -> str:
    """IND vs AUS."""
    home, away = (context.wording.english.teams[code.upper()] for code in found.captures("team"))
    return f"{home} {found['word']} {away}"


@rule(r"(?<![\w-])(?P<group>AB|[ABO])[ ]?(?P<sign>[+−-])(?P<mark>«blood_marks»)?(?![\w+-])")
def blood_group(found: Match, context: Context) -> Proposal:
    wording = context.wording
    sign = wording.symbol("positive" if found["sign"] == "+" else "negative")
    words = f"{wording.letters(found['group'])} {sign}"
    return Proposal(words, found.end(), facts(marked=found["mark"]))
