"""Names as banks and forms hold them, in capitals and cut short, put as people write them."""

from __future__ import annotations

import regex

from vaak.text import acronyms
from vaak.text.mapped import MappedText
from vaak.text.name_lists import (
    ALSO_ENGLISH,
    EVERYDAY_WORDS,
    FAMILY_NAMES,
    TITLES,
    corpus,
    english_lookalikes,
    entries,
)
from vaak.text.name_shapes import CERTAIN, LIKELY, PLAUSIBLE, indian_odds

_FULL_FORMS = {"mohd": "Mohammad", "mhd": "Mohammad", "muhd": "Muhammad"}
# These are also initials, a managing director and so on.
_BEFORE_A_NAME, _AFTER_A_NAME = {"md": "Mohammad", "sk": "Sheikh"}, {"kr": "Kumar", "pd": "Prasad"}
_SHORT_FORMS = _FULL_FORMS | _BEFORE_A_NAME | _AFTER_A_NAME
_WORTH_TRYING = regex.compile(r"[A-Z]{3}|\b(?=[A-Z])(?i:\L<short>)\b", short=list(_SHORT_FORMS))
# No part of an address or a code.
_WORD = regex.compile(r"(?<![\w@'])(?<!\w{5}\.)[A-Z][A-Za-z]{1,29}+(?![\w@]|\.[a-z]|-\d|'[A-RT-Z])")
_GAP = regex.compile(r"(?:\.? |\.|-)(?:[A-Z](?:\.? |\.))*")
# As in ANU, LEE and JHA, and not in OTP, SBI or IAS.
_SHORT_NAME = regex.compile(r"[AEIOU][^AEIOU][AEIOUY]|[^AEIOU][AEIOU].|[^AEIOU]H[AEIOU]")
_GREETINGS = frozenset({"Dear", "Hello", "Hi", "Namaste", "प्रिय", "श्री", "श्रीमती", "नमस्ते"})
_LONGEST_INITIALS, _LONGEST_ACRONYM = 3, 5

Row = list[regex.Match[str]]


def as_people_write(text: MappedText) -> MappedText:
    """MD. RAJ ALI becomes Mohammad Raj Ali, so that no later stage spells or misjudges it."""
    if not _WORTH_TRYING.search(text.text):
        return text
    return text.replace(edit for row in _rows(text.text) for edit in _edits(row))


def _rows(text: str) -> list[Row]:
    """Words that begin with a capital, and have only initials between them."""
    rows: list[Row] = []
    for word in _WORD.finditer(text):
        if not (rows and _GAP.fullmatch(text, rows[-1][-1].end(), word.start())):
            rows.append([])
        rows[-1].append(word)
    return rows


def _edits(row: Row) -> list[tuple[int, int, str]]:
    words = [each[0] for each in row]
    is_name = _names_among(words, _is_greeted(row[0]))
    is_shouted = all(map(str.isupper, words))
    edits = []
    for place, word in enumerate(row):
        is_beside = any(is_name[max(0, place - 1) : place + 2])
        if full := _in_full(words, place, is_name):
            edits.append(_with_its_stop(word, full))
        elif word[0].isupper() and (is_name[place] or (is_beside and word[0].title() in TITLES)):
            edits.append((*word.span(), word[0].title()))
        elif is_beside and is_shouted and word[0] in acronyms.listed()["little"]:
            edits.append((*word.span(), word[0].lower()))  # It has lost its shouted neighbour.
    return edits


def _with_its_stop(word: regex.Match[str], full: str) -> tuple[int, int, str]:
    stop = regex.match(r"\. ?(?=[A-Z])", word.string, pos=word.end())
    return (word.start(), stop.end(), f"{full} ") if stop else (*word.span(), full)


def _in_full(words: list[str], place: int, is_name: list[bool]) -> str | None:
    short, following = words[place].lower(), "".join(words[place + 1 : place + 2])
    follows_name, precedes_name = place and is_name[place - 1], any(is_name[place + 1 : place + 2])
    if short in _AFTER_A_NAME:
        return _AFTER_A_NAME[short] if follows_name and precedes_name else None
    if short in _BEFORE_A_NAME and words[place].isupper():  # SK SHARMA, and MD Asha Rao.
        is_given_name = following.isupper() and following.lower() not in entries(FAMILY_NAMES)
        is_muslim = following.upper() in acronyms.listed()["after_md"]
        return _BEFORE_A_NAME[short] if is_muslim or (precedes_name and is_given_name) else None
    if short in _BEFORE_A_NAME:
        return _BEFORE_A_NAME[short] if precedes_name or follows_name else None
    return _FULL_FORMS.get(short)


def _is_greeted(word: regex.Match[str]) -> bool:
    earlier = word.string[max(0, word.start() - 12) : word.start()].split()
    return not _GREETINGS.isdisjoint(earlier[-1:])


def _names_among(words: list[str], is_greeted: bool) -> list[bool]:
    """A word that is surely a name vouches for those on either side, and a title for the next."""
    is_name = [_is_sure(word) for word in words]
    is_name[0] |= is_greeted and _may_be(words[0])
    for place in range(1, len(words)):
        earlier = words[place - 1]
        is_led = earlier.title() in TITLES | _GREETINGS or earlier.lower() in _SHORT_FORMS
        pair = words[place - 1 : place + 1]
        is_pair = all(map(_may_be, pair)) and any(_is_known(w) or _is_long(w) for w in pair)
        is_name[place] |= (is_name[place - 1] or is_led or is_pair) and _may_be(words[place])
    for place in reversed(range(len(words) - 1)):
        is_name[place] |= is_name[place + 1] and _may_be(words[place])
    return is_name


def _is_known(word: str) -> bool:
    typed = word.lower()
    return typed in entries() or typed in corpus() or typed in entries(ALSO_ENGLISH)


def _is_long(word: str) -> bool:
    return len(word) > _LONGEST_INITIALS + 1


def _is_reserved(word: str) -> bool:
    is_listed = any(word in acronyms.listed()[kind] for kind in ("spelt", "words", "either"))
    return is_listed or word.lower() in _SHORT_FORMS or word.title() in TITLES


def _is_sure(word: str) -> bool:
    typed = word.lower()
    if _is_reserved(word) or typed in entries(EVERYDAY_WORDS):
        return False
    if len(word) <= _LONGEST_INITIALS:
        return typed in entries() and typed not in english_lookalikes()
    if typed in english_lookalikes() or _is_known(word):
        return typed in entries() or typed not in english_lookalikes()
    doubts = (len(word) <= _LONGEST_ACRONYM) + acronyms.is_spelt(word.upper())
    return indian_odds(typed) > (PLAUSIBLE, LIKELY, CERTAIN)[doubts]


def _may_be(word: str) -> bool:
    if _is_reserved(word) or not regex.search("(?i)[aeiouy]", word):
        return False
    if _is_known(word) or len(word) <= _LONGEST_INITIALS:
        is_english = word.lower() in english_lookalikes() and not acronyms.is_spelt(word.upper())
        return _is_known(word) or bool(_SHORT_NAME.fullmatch(word.upper()) and not is_english)
    return word.lower() not in english_lookalikes() and indian_odds(word.lower()) > PLAUSIBLE
