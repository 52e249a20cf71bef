"""A row's terms as words and equations. Simple powers and subscripts stay words, as x² and H₂O."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from vaak.books.pdf.page import EQUATION, Equation
from vaak.books.pdf.symbols import LOST
from vaak.books.pdf.terms import FUNCTIONS, UNKNOWN, Atom, Term, latex_of_terms

RELATION = regex.compile("[=≠≤≥≈≡∝∈⊂⊆∪∩]")
OPERATOR = regex.compile(r"[=≠≤≥≈≡∝∈⊂⊆∪∩<>+−–×÷±∓⋅·∗/→←⇒∼]")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_PLAIN_POWER = regex.compile(r"[-−–+]?[0-9]+|[0-9]*[-−–+]")
_NOT_A_POWER = regex.compile(r"(?i)st|nd|rd|th|tm|[\d,]*[*∗†‡§¶′″'’®™°,.][*∗†‡§¶′″\d,]*")
_SMALL_WORD = regex.compile(
    r"(?i)\W*(?:a[nst]|and|are|b[ey]|but|for|i[fnst]|let|no|not|o[fnr]|so|the|to|we|was|has|get)\W*"
)
_LABEL = regex.compile(r"\((?:[ivx]+|[a-h]|\d+(?:\.\d+)?[a-z]?)\)|\d+\.")
_SUFFIX = regex.compile("-[a-z]{4}")
_CITATION = regex.compile(r"\[\d+[],]")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_CALL = regex.compile(r"\p{L}{2}\(.")
_FACTOR = regex.compile(rf"[\d({EQUATION}]")
_STOPS = (".", ",", ";", ":", "?", "।")

Word = list[Term]


def written(terms: Sequence[Term]) -> tuple[str, tuple[Equation, ...]]:
    """The text has a mark in the place of each equation."""
    parts: list[str] = []
    equations: list[Equation] = []
    for words in _phrases(_with_dots_as_times(_words(terms))):
        if not _is_equation(words):
            parts += map(_plain, words)
            continue
        inner = [term for word in words for term in word]
        stops = ""
        while (
            len(inner) > 1 and inner[-1].atom.text in (*_STOPS, "⋅") and len(inner[-1].atoms) == 1
        ):
            stops = inner.pop().atom.text.replace("⋅", ".") + stops
        glyphs = UNKNOWN.sub(LOST, " ".join(map(_glyphs, words)))
        equations.append(Equation(latex_of_terms(inner), glyphs))
        parts.append(EQUATION + stops)
    return " ".join(parts), tuple(equations)


def _words(terms: Sequence[Term]) -> list[Word]:
    words: list[Word] = []
    for number, term in enumerate(terms):
        is_hyphen = bool(words) and term.atom.text == "-"
        rest = "".join(e.atom.text for e in terms[number : number + 5]) if is_hyphen else ""
        if (
            _SUFFIX.match(rest)
            and words[-1]
            and len(words[-1][-1].atoms) > 1
            and not term.atom.is_italic
        ):
            words.append([])  # As in "n-dimensional", where the hyphen is no minus.
            continue
        is_after_prose = bool(words and words[-1]) and term.atom.is_stack and _is_prose(words[-1])
        if term.is_spaced or not words or (is_after_prose and words[-1][-1].atom.text.isalpha()):
            words.append([])
        words[-1].append(term)
    return [word for word in words if word]


def _with_dots_as_times(words: list[Word]) -> list[Word]:
    """A full stop that stands alone between two factors of an equation ends no sentence."""
    is_in_equation = False
    for word, following in pairwise(words):
        text, dot = _bases(word), word[0].atom
        is_in_equation = bool(RELATION.search(text)) or (is_in_equation and not _is_prose(word))
        if is_in_equation and text == "." and following[0].atom.left - dot.right < 0.7 * dot.size:
            factor = _bases(following)
            if _FACTOR.match(factor) and not (_LABEL.fullmatch(factor) or _is_prose(following)):
                word[0].atom = replace(dot, text="⋅")
    return words


def _phrases(words: list[Word]) -> Iterator[list[Word]]:
    """Words that may be one equation go together."""
    phrase: list[Word] = []
    for word in words:
        if phrase and not _goes_on(phrase, word):
            yield phrase
            phrase = []
        phrase.append(word)
    yield from filter(None, [phrase])


def _goes_on(phrase: list[Word], word: Word) -> bool:
    last, text = phrase[-1], "".join(_bases(each) for each in phrase)
    if _is_prose(word) or (len(phrase) == 1 and (_LABEL.fullmatch(text) or _is_prose(last))):
        return False
    is_open = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
    if _CITATION.match(_bases(word)) and not OPERATOR.match(text[-1:]):
        return False
    if text.endswith(_STOPS):
        return is_open
    if is_open or OPERATOR.match(text[-1:]) or OPERATOR.match(word[0].atom.text):
        return True
    is_article = any(_bases(e) in ("a", "A", "I") and not e[0].atom.is_italic for e in (last, word))
    are_figures = text[-1:].isdigit() and word[0].atom.text.isdigit()
    is_apart = word[0].atom.left - last[-1].right > 0.7 * word[0].atom.size
    return not (is_article or are_figures or is_apart or _bases(word) == "•")


def _bases(word: Word) -> str:
    return "".join(EQUATION if term.atom.latex else term.atom.text for term in word)


def _glyphs(word: Word) -> str:
    return "".join(atom.text for term in word for atom in term.atoms)


def _is_prose(word: Word) -> bool:
    text = _bases(word)
    if _SMALL_WORD.fullmatch(text) and not (word[-1].above or word[-1].below):
        is_product = all(e.atom.is_italic for e in word) and text in ("at", "an", "as", "by")
        return not is_product
    if len(text) < 3 or RELATION.search(text) or _CALL.search(text):
        return False
    is_italic = all(term.atom.is_italic for term in word if term.atom.text.isalpha())
    runs = _LETTERS.findall(text) if is_italic else _upright_runs(word)
    longest = 3 if is_italic or text.isupper() else 2
    return any(len(run) > longest and not FUNCTIONS.fullmatch(run) for run in runs)


def _upright_runs(word: Word) -> list[str]:
    letters = (" " if e.atom.is_italic or e.atom.is_stack else e.atom.text for e in word)
    return list(_LETTERS.findall("".join(letters)))


def _is_equation(words: list[Word]) -> bool:
    terms = [term for word in words for term in word]
    text = "".join(map(_bases, words))
    if any(atom.latex or atom.is_unread for term in terms for atom in term.atoms):
        return True
    if len(words) == 1 and _is_prose(words[0]):
        return any(term.below and _script(term, "") is None for term in terms)
    has_operator = bool(OPERATOR.search(text))
    if any(term.is_astray for term in terms) and (has_operator or len(terms) > 1):
        return True
    if has_operator and UNKNOWN.search("".join(map(_glyphs, words))):
        return True
    is_lettered = any(e.atom.text.isalpha() and not e.atom.is_italic for e in terms)
    if LOST in text and not is_lettered:
        return True
    if any(term.atom.text and _script(term, text) is None for term in terms):
        return True
    has_variable = any(e.atom.is_italic and e.atom.text.isalpha() for e in terms)
    has_power = any(_PLAIN_POWER.fullmatch(_joined(term.above)) for term in terms)
    is_bracket_raised = any(
        term.above and term.atom.text in ")]" for term in terms if term.atom.text
    )
    is_sum = has_operator and has_power and (has_variable or bool(RELATION.search(text)))
    is_statement = has_variable and bool(RELATION.search(text)) and len(terms) > 2
    return is_sum or is_statement or (is_bracket_raised and has_operator)


def _joined(atoms: list[Atom]) -> str:
    return "".join(atom.text for atom in atoms)


def _script(term: Term, word: str) -> str | None:
    """What is raised and lowered after it, if plain characters can show that."""
    if not (term.above or term.below):
        return ""
    above, below = _joined(term.above), _joined(term.below)
    if below and not (below.isascii() and below.isdigit()):
        return None
    if len({round(atom.size) for atom in term.above}) > 1 and above.isdigit():
        return None
    below = below.translate(_LOWERED)
    if above in ("o", "◦", "∘") and regex.search(r"\d", word):
        return f"{below}°"
    if _PLAIN_POWER.fullmatch(above):
        return None if below and term.atom.is_italic else below + above.translate(_RAISED)
    if not above or _NOT_A_POWER.fullmatch(above):
        marks = regex.sub(r"\d+", lambda found: found[0].translate(_RAISED), above)
        return below + marks.replace("∗", "*")
    return None


def _plain(word: Word) -> str:
    text, parts = _bases(word), []
    for term in word:
        script = _script(term, text)
        if script is None and text.isupper() and _joined(term.atoms).isupper():  # A logo's letter.
            script = _joined(term.atoms[1:])
        parts += [term.atom.text, f" {_joined(term.atoms[1:])} " if script is None else script]
    return "".join(parts).strip()
