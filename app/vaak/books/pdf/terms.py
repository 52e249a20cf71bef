"""Glyphs on one row as terms: each with what is raised or lowered after it, and its LaTeX."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import median_high

import regex

from vaak.books.pdf.glyphs import Glyphs

# Against the size of the row's type.
SCRIPT_SIZE, _RISE, _DROP, _ASTRAY, _SPACE = 0.88, 0.15, 0.07, 0.35, 0.16
FUNCTIONS = regex.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|lim|min|max|det")
# Their letters are not drawn in the order in which they are read.
SHAPED = regex.compile(r"[\u0590-\u1cff\ufb1d-\ufdff\ufe70-\ufefc]")
UNKNOWN = regex.compile(r"[\0\x01\x03-\x08\x0e-\x1f\ufffd\p{Co}⎛-⎮⌠⌡]")
ACCENTS = {
    "ˆ": ("\u0302", "hat"),
    "˜": ("\u0303", "tilde"),
    "¯": ("\u0304", "bar"),
    "˙": ("\u0307", "dot"),
    "¨": ("\u0308", "ddot"),
    "´": ("\u0301", "acute"),
    "\u20d7": ("\u20d7", "vec"),
    "\u0338": ("\u0338", "not"),
}
_COMMANDS = {
    sign: f"\\{name} "
    for sign, name in regex.findall(
        r"(\S)([A-Za-z]+)",
        "×times ÷div ⋅cdot ·cdot ±pm ∓mp ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ∝propto ∞infty →to ∈in "
        "∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∂partial ∇nabla ∠angle ⇒Rightarrow ←leftarrow ℓell "
        "∴therefore …ldots ∆Delta µmu ϵepsilon ϕphi ϑtheta ⊥perp ∀forall ∃exists λlambda ΛLambda "
        "⟨langle ⟩rangle ∘circ ⊙odot ⊗otimes ⊕oplus √surd \\backslash",
    )
} | {"−": "-", "–": "-", "∗": "*", "′": "'", "″": "''", "°": r"^{\circ}", "‖": r"\|", "\x02": "-"}
_COMMANDS |= {sign: f"\\{sign}" for sign in "{}%#&$_"} | {"^": r"\wedge ", "~": r"\sim "}
_USUAL_ANGLE = regex.compile(r"(?<![\d.])(?:15|30|45|60|75|90|120|135|150|180|270|360)$")
_OF_AN_ANGLE = regex.compile(r"∠|\b[Aa]ngles?\b|(?:sin|cos|tan|cot|sec)\d? ?[\d.]+$")
_SCALE_OR_BEARING = regex.compile(r" ?[CFNSEW]\b")
_GREEK = regex.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")


@dataclass(frozen=True, slots=True)
class Atom:
    """A glyph, or a stack of them that has its `latex`, or else `is_unread`.

    `index` is that of its first glyph. `follows` is the glyph that is printed before that.
    """

    text: str
    left: float
    right: float
    top: float
    bottom: float
    baseline: float
    size: float
    index: int
    follows: int = -1
    is_italic: bool = False
    is_stack: bool = False
    latex: str = ""
    is_unread: bool = False

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def atom_of(glyphs: Glyphs, index: int) -> Atom:
    box, style, y = glyphs.box(index), glyphs.style(index), float(glyphs.y[index])
    letter, size, follows = glyphs.text[index], style.size, index - 1
    while follows >= 0 and glyphs.text[follows].isspace():
        follows -= 1
    if letter in "()[]{}":
        size /= max(1, style.stretch)
    is_italic = style.is_italic
    if "\U0001d400" <= letter <= "\U0001d7ff" or letter == "ℎ":  # Word's letters for equations.
        letter, is_italic = unicodedata.normalize("NFKC", letter), True
    left, top = float(glyphs.x[index]), y - 0.7 * size
    return Atom(letter, left, max(left, box.right), top, y, y, size, index, follows, is_italic)


@dataclass(slots=True)
class Term:
    """It `is_astray` if it stands where no rule of a row explains it."""

    atom: Atom
    is_spaced: bool = False
    is_astray: bool = False
    above: list[Atom] = field(default_factory=list)
    below: list[Atom] = field(default_factory=list)

    @property
    def atoms(self) -> list[Atom]:
        return [self.atom, *self.below, *self.above]

    @property
    def right(self) -> float:
        return max(atom.right for atom in self.atoms)


def main_of(atoms: Sequence[Atom]) -> Atom:
    """One that has the row's own size and baseline."""
    letters = [e for e in atoms if e.text.isalnum() or e.is_stack or e.text in "=+)"] or atoms
    largest = max(atom.size for atom in letters)
    large = [atom for atom in letters if atom.size >= SCRIPT_SIZE * largest]
    baseline = median_high(atom.baseline for atom in large)
    return next(atom for atom in large if atom.baseline == baseline)


def terms_of(atoms: Sequence[Atom]) -> list[Term]:
    """A script with nothing before it, as a note's number is, hangs on an empty atom."""
    main = main_of(atoms)
    is_shaped = any(SHAPED.match(atom.text) for atom in atoms)
    ordered = sorted(_accented(atoms), key=lambda e: (0 if is_shaped else e.left, e.index))
    terms: list[Term] = []
    before: Atom | None = None
    for atom in ordered:
        rise = (main.baseline - atom.baseline) / (main.size or 1)
        gap = (atom.left - terms[-1].right) / (main.size or 1) if terms else 1.0
        is_small = atom.size < SCRIPT_SIZE * main.size and not SHAPED.match(atom.text)
        is_small &= not (atom.is_stack and gap > 2 * _SPACE)
        if is_small and gap < _SPACE and _is_latin(terms[-1]) and terms[-1].atom.is_italic:
            # An equation's number may stand lower than it, and set the row's baseline.
            rise = (terms[-1].atom.baseline - atom.baseline) / (main.size or 1)
        if is_small and (rise > _RISE or rise < -_DROP) and atom.text != "•":
            if gap > 2 * _SPACE:
                empty = Atom("", atom.left, atom.left, 0, 0, main.baseline, main.size, atom.index)
                terms.append(Term(empty, is_spaced=True))
            (terms[-1].above if rise > 0 else terms[-1].below).append(atom)
            base = terms[-1].atom
            terms[-1].is_astray |= bool(base.text) and atom.left < base.left + 0.15 * base.size
        else:
            is_spaced = gap > _SPACE
            if before and before is terms[-1].atom and atom.follows == before.index:
                is_spaced = atom.index > before.index + 1 or atom.size > 1.6 * before.size
            elif before and before.is_italic and not atom.is_italic and atom.text.islower():
                is_spaced = gap > _SPACE / 2  # An equation is set close to the word after it.
            terms.append(
                Term(atom, is_spaced, abs(rise) > _ASTRAY * (1 + atom.is_stack) and not is_shaped)
            )
        before = atom
    _mark_degrees(terms)
    return terms


def _mark_degrees(terms: list[Term]) -> None:
    """Typists raise a zero for the degree sign. It stays a power unless something shows that."""
    for number, term in enumerate(terms):
        if len(term.above) != 1 or term.above[0].text != "0" or not term.atom.text.isdecimal():
            continue
        before, after = (
            "".join(" " * e.is_spaced + e.atom.text for e in part)
            for part in (terms[: number + 1], terms[number + 1 :])
        )
        is_usual_angle = _USUAL_ANGLE.search(before) and not regex.match(r" ?= ?1\b", after)
        if is_usual_angle or _OF_AN_ANGLE.search(before) or _SCALE_OR_BEARING.match(after):
            term.above = [replace(term.above[0], text="o")]


def _accented(atoms: Sequence[Atom]) -> list[Atom]:
    """TeX prints an accent as a glyph of its own, over its letter."""
    kept = list(atoms)
    for accent in (atom for atom in atoms if atom.text in ACCENTS):
        others = [e for e in kept if e.text not in ACCENTS and not e.is_stack]
        place = accent.middle + 0.2 * accent.size * (accent.text == "\u0338")
        base = min(others, key=lambda atom: abs(atom.middle - place), default=None)
        if base is None or abs(base.middle - place) > 0.4 * base.size:
            continue
        mark, command = ACCENTS[accent.text]
        text = unicodedata.normalize("NFC", base.text + mark)
        is_variable = (base.is_italic and command not in ("acute", "ddot")) or len(text) > 1
        latex = f"\\{command}{{{_sign(base.text).strip()}}}" if is_variable else ""
        kept[kept.index(base)] = replace(base, text=text, latex=latex, follows=-2)
        kept.remove(accent)
    return kept


def latex_of(atoms: Sequence[Atom]) -> str | None:
    """None if they cannot be put together with confidence."""
    return latex_of_terms(terms_of(atoms)) if atoms else ""


def latex_of_terms(terms: Sequence[Term]) -> str | None:
    parts: list[str] = []
    for run in _runs(terms):
        last = run[-1]
        below, above = latex_of(last.below), latex_of(last.above)
        is_doubtful = any(
            e.is_astray or e.atom.is_unread or UNKNOWN.match(e.atom.text) for e in run
        )
        is_doubtful |= not last.atom.text and not all(e.text.isdigit() for e in last.atoms[1:])
        if is_doubtful or below is None or above is None:
            return None
        parts.append(" " * run[0].is_spaced + _base(run))
        parts.append(f"_{{{below}}}" if below else "")
        if above in (r"\circ", "o") and last.atom.text.isdigit():
            above = r"\circ"
        parts.append(above if not above.strip("'") else f"^{{{above}}}")
    return regex.sub(r" (?=[ }_^)])", "", "".join(parts)).strip()


def _runs(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """The letters of a word go together, and any other term is alone."""
    run: list[Term] = []
    for term in terms:
        goes_on = run and _is_latin(run[-1]) and _is_latin(term) and not term.is_spaced
        if run and not (
            goes_on and len(run[-1].atoms) == 1 and run[-1].atom.is_italic == term.atom.is_italic
        ):
            yield run
            run = []
        run.append(term)
    yield from filter(None, [run])


def _is_latin(term: Term) -> bool:
    return term.atom.text.isascii() and term.atom.text.isalpha() and not term.atom.latex


def _base(run: list[Term]) -> str:
    text, first = "".join(term.atom.text for term in run), run[0].atom
    if len(run) == 1:
        return first.latex or "".join(map(_sign, text)) or "{}"
    if FUNCTIONS.fullmatch(text):
        return f"\\{text} "
    is_word = len(text) > (3 if first.is_italic else 1) and not text.isupper()
    return f"\\text{{{text}}}" if is_word else text


def _sign(letter: str) -> str:
    if letter in _COMMANDS:
        return _COMMANDS[letter]
    greek = _GREEK.fullmatch(unicodedata.name(letter, "")) if len(letter) == 1 else None
    if greek and greek[1] == "SMALL" and letter != "ο":
        return f"\\{greek[2].lower()} "
    return f"\\{greek[2].title()} " if greek and letter in "ΓΔΘΞΠΣΦΨΩ" else letter


def text_of(atoms: Sequence[Atom]) -> str:
    """The glyphs as they stand, a row at a time, for the list of what was not read."""
    ordered = sorted(atoms, key=lambda atom: (round(atom.baseline / 8), atom.left))
    rows = groupby(ordered, key=lambda atom: round(atom.baseline / 8))
    return " ".join("".join(atom.text for atom in row) for _, row in rows)
