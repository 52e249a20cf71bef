"""The names of one equation's numbers, letters, words and signs."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.maths import terms
from vaak.text.maths.nodes import Kind, Node, Row, written
from vaak.text.maths.vocabulary import vocabulary
from vaak.text.reading.units import in_units
from vaak.text.reading.wording import Wording

_NO_WORD = regex.compile(r"[b-df-hj-np-tv-z]+|[a-z]?[xyz]+|abc?")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class Symbols:
    """A letter is called capital or bold only if the equation also has it in another form."""

    def __init__(self, equation: Row, wording: Wording) -> None:
        self.wording = wording
        self.words = vocabulary(wording.language.code)
        letters = (node for node in terms.every_node(equation) if node.kind is Kind.LETTER)
        self._letters = {(node.text, node.style) for node in letters}
        self._tells_case = not terms.is_reaction(equation)

    def say(self, pattern: str, *parts: str) -> str:
        words = self.words.patterns[pattern]
        return self.wording.fill(words, *parts) if "+" in words else words.format(*parts)

    def name(self, node: Node) -> str:
        match node.kind:
            case Kind.NUMBER if written(node.above) in _ORDINAL_ENDINGS and node.text.isdecimal():
                return node.text + written(node.above)  # The reading rules know ordinals.
            case Kind.NUMBER:
                return self.wording.number(node.text)
            case Kind.LETTER:
                return self._letter(node)
            case Kind.WORD:
                return self._word(node)
        return node.text if node.kind is Kind.SPACE else ""

    def _letter(self, node: Node) -> str:
        letter = node.text
        if letter in self.words.symbols and not (node.has_scripts and letter.isalpha()):
            return self.words.symbols[letter]
        letter = unicodedata.normalize("NFKC", letter)
        words = self._spelt(letter)
        if self._tells_case and letter.isupper() and (letter.lower(), node.style) in self._letters:
            words = self.say("capital", words)
        if node.style in ("bold", "script") and (letter, "") in self._letters:
            words = self.say(node.style, words)
        return words

    def _spelt(self, letter: str) -> str:
        if not letter.isascii():
            name = unicodedata.name(letter[0], "").lower().split()
            return self.words.greek.get(name[-1], name[-1]) if "greek" in name else letter
        # A voice would take a small "a" for the article.
        is_plain = self.wording.is_english and letter != "a"
        return letter if is_plain else self.wording.letters(letter)

    def _word(self, node: Node) -> str:
        text = node.text
        if name := self.words.functions.get(text) or self.words.signs.get(text):
            return name if text not in ("dot", "cross", "ratio") else text
        if terms.is_formula(node) or (node.style and _NO_WORD.fullmatch(text)):
            return self.wording.letters(text)
        if "/" in text and (unit := in_units("", text, self.wording, is_one=False)):
            return unit
        return text

    def sign(self, row: Row, index: int, within: str) -> str:
        """`within` is the brackets around the row, or "limit", or "reaction"."""
        sign, words = row[index].text, self.words
        before = row[index - 1] if index else None
        after = row[index + 1] if index + 1 < len(row) else None
        match sign:
            case "→" if within == "reaction":
                return self.say("gives")
            case "→" if within == "limit" or (after and after.text in ("0", "∞")):
                return words.patterns["tends_to"]
            case "→" if any(node.sign == ":" for node in row[:index]):
                return self.say("maps_to")
            case "|" | ":" if within == "{}":
                return self.say("such_that")
            case "|" if within in ("()", "[]"):
                return self.say("given")
            case ":" if not any(node.sign in ("→", "↦", "∀", "∃") for node in row):
                is_ratio = before and after and before.kind is after.kind is not Kind.WORD
                return words.signs["ratio"] if is_ratio else ","
            case "⋅" | "×" if terms.is_vector(before) and terms.is_vector(after):
                return words.signs["dot" if sign == "⋅" else "cross"]
            case "⋅" if not (before and after):
                return words.signs["dot"]
            case "∗" if before and after and not (before.sign or after.sign):
                is_convolution = {before.text, after.text} <= set("fgh")
                return words.signs["∗" if is_convolution else "×"]
            case "," if within in ("()", "⟨⟩"):
                return words.signs[","]
            case "." if before and after and before.kind is after.kind is Kind.LETTER:
                return words.signs["dot"]
            case "." if before and after and not (before.sign or after.kind is Kind.WORD):
                return words.signs["⋅"]  # Some books print a product so.
            case "," | ";" | "." | "।":
                return "," if sign == "," else ";"
            case "not":
                return self.say("not")
        known = words.relations.get(sign) or words.signs.get(sign) or words.marks.get(sign)
        if known or regex.fullmatch(r"\p{Sc}|[#@]", sign):  # The reading rules know those.
            return known or sign
        return "" if regex.fullmatch(r"\p{P}", sign) else unicodedata.name(sign, "").lower()

    def superscript(self, node: Node) -> str | None:
        """The words for one that is not read as "to the power"."""
        mark = written(node.above)
        is_matrix = node.style == "bold" or node.text.isupper() or bool(node.parts)
        if mark == "2" and node.text in self.words.functions:
            return self.say("function_squared")
        if mark in ("2", "3"):
            return self.say("squared" if mark == "2" else "cubed")
        if mark == "−1" and (node.text in self.words.functions or node.text in ("f", "g")):
            return self.say("inverse")
        if mark in ("⊤", "⊺") or (mark == "T" and is_matrix):
            return self.say("transpose")
        if mark == "H" and is_matrix:
            return self.say("raised", self._spelt(mark))
        if mark == "∘":
            return self.words.marks["°"]
        if mark in _ORDINAL_ENDINGS and (mark == "th" or node.kind is Kind.NUMBER):
            return " " if node.kind is Kind.NUMBER else mark
        return None
