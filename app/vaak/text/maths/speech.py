"""Says an equation. Whatever holds more than one term is closed in words, so its scope is heard."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator

import regex

from vaak.text.maths import terms
from vaak.text.maths.nodes import Kind, Node, Row, UnreadableEquation, written
from vaak.text.maths.parsing import parsed
from vaak.text.maths.symbols import Symbols
from vaak.text.reading.quantities import fraction, mixed_fraction
from vaak.text.reading.units import in_units
from vaak.text.reading.wording import Wording

_GROUPS = {
    "()": "brackets",
    "[]": "square_brackets",
    "{}": "braces",
    "⟨⟩": "angle_brackets",
    "||": "long_modulus",
    "‖‖": "norm",
    "⌊⌋": "floor",
    "⌈⌉": "ceiling",
}
_INTERVALS = {"(]": "open_closed", "[)": "closed_open"}
_STATES = {"aq": "aqueous", "s": "solid", "l": "liquid", "g": "gas"}
_PAUSES = regex.compile(r"\s*([,;](?:\s*[,;])*)\s*")
_STOP = regex.compile(r"(?<![\\.]|\\right)([.,;])(?:\s|\\[ ,;!\\]|\}|\\end\{\w+\*?\})*+\Z")
# What ends the right side of a relation, for a language that says its verb after that.
_PARTINGS = (",", ";", ":", "|", "∀", "∧", "∨")


def spoken_equation(latex: str, wording: Wording) -> str:
    """It keeps the stop or comma that it ends with, which belongs to the sentence around it."""
    stop = _STOP.search(latex)
    latex = latex[: stop.start()] + latex[stop.end(1) :] if stop else latex
    try:
        row = parsed(latex)
        words = _Speaker(Symbols(row, wording), terms.is_reaction(row)).row(row)
    except RecursionError:
        raise UnreadableEquation from None
    words = _PAUSES.sub(lambda found: "; " if ";" in found[1] else ", ", words)
    words = unicodedata.normalize("NFC", " ".join(words.split())).strip(" ,;")
    return words + (stop[1].replace(".", wording.language.full_stop) if stop else "")


class _Speaker:
    def __init__(self, symbols: Symbols, is_reaction: bool) -> None:
        self._symbols, self._is_reaction = symbols, is_reaction
        self._wording, self._words, self._say = symbols.wording, symbols.words, symbols.say

    def row(self, row: Row, within: str = "") -> str:
        """`within` is the brackets around it, or "limit"."""
        said: list[str] = []
        relation, side = "{}", list[str]()
        for index, words in self._phrases(row, within):
            node = row[index]
            is_relation = node.sign in self._words.relations
            if is_relation or node.sign in _PARTINGS or node.kind is Kind.SPACE or " " in node.text:
                said.append(self._related(relation, side))
                relation, side = "{}", []
            if is_relation and "{}" in words:
                relation = words
            else:
                side.append(words)
        return " ".join([*said, self._related(relation, side)]).strip(" ,")

    def _related(self, relation: str, side: list[str]) -> str:
        words = " ".join(side).strip(" ,") if relation != "{}" else " ".join(side)
        return self._wording.fill(relation, words) if "+" in relation else relation.format(words)

    def _phrases(self, row: Row, within: str) -> Iterator[tuple[int, str]]:
        index, is_closed = 0, False
        while index < len(row):
            node, previous = row[index], row[index - 1] if index else None
            if previous and self._needs_times(previous, node, is_closed):
                yield index, f"{',' * is_closed} {self._say('times')}"
            elif is_closed and node.sign not in (*self._words.marks, *self._words.relations):
                yield index - 1, ","
            words, length, is_closed = self._phrase(row, index, within)
            yield index, words
            index += length

    def _needs_times(self, previous: Node, node: Node, is_closed: bool) -> bool:
        """Most factors just follow each other, but the next must not seem a part of the last."""
        is_prose = node.kind is Kind.WORD and not terms.is_name(node)
        if node.kind in (Kind.SIGN, Kind.SPACE, Kind.SCRIPTS) or is_prose or self._is_reaction:
            return False
        if previous.kind in (Kind.SIGN, Kind.SPACE, Kind.WORD) or node.text == "d":
            return False
        if terms.is_derivative(previous) and len(previous.parts[0]) == 1:
            return False
        if node.kind is Kind.GROUP:
            is_remark = any(self._is_statement(each) for each in node.parts[0])
            return terms.is_factor(previous, node) and not is_remark
        is_figures = node.kind is Kind.NUMBER and previous.kind is not Kind.SCRIPTS
        if is_figures and previous.kind is Kind.LETTER:  # R1 is a name, and x 2ⁿ is a product.
            is_figures = previous.has_scripts or node.has_scripts
        return is_closed or is_figures or node.kind in (Kind.FRACTION, Kind.ROOT, Kind.TABLE)

    def _is_statement(self, node: Node) -> bool:
        return node.sign in self._words.relations or (node.kind is Kind.WORD and node.text == "mod")

    def _phrase(self, row: Row, index: int, within: str) -> tuple[str, int, bool]:
        """Its words, its number of nodes, and whether a pause must show where it ends."""
        node, rest = row[index], row[index + 1 :]
        if node.text in self._words.operators:
            return self._operator(node, has_operand=bool(rest)), 1, False
        if node.text == "equationtag" and rest:
            return f"; {self._say('tag', rest[0].text)}", 2, False
        if node.kind is Kind.NUMBER and (amount := self._amount(node, rest)):
            return *amount, False
        if node.kind is Kind.SIGN:
            words = self._sign(row, index, within)
        elif node.kind is Kind.FRACTION:
            is_divisor = index > 0 and row[index - 1].sign in ("÷", "/")
            words = self._fraction(node, is_divisor or node.has_scripts)
            if terms.is_derivative(node) and len(node.parts[0]) == 1 and rest:
                return f"{words} {self._scripts(node, rest)} {self._say('of')}", 1, False
        else:
            words = self._base(node)
        if node.kind is not Kind.SIGN:
            words = f"{words} {self._scripts(node, rest)}"
        if rest and terms.is_applied(node, rest[0]) and not self._is_reaction:
            of = "" if node.text == "log" and node.below else self._say("of")
            return f"{words} {of} {self._argument(rest[0])}", 2, True
        has_power = bool(node.above) and written(node.above) not in ("2", "3", "′", "″")
        is_open = node.kind in (Kind.NUMBER, Kind.LETTER, Kind.ACCENT) and not has_power
        return words, 1, not is_open and node.kind not in (Kind.SIGN, Kind.WORD, Kind.SPACE)

    def _amount(self, number: Node, rest: Row) -> tuple[str, int] | None:
        """A number with its unit, its fraction, or its recurring digits."""
        for count, unit in terms.possible_units(rest):
            figure = f"{self._base(number)} {self._scripts(number, ())}".strip()
            if words := in_units(figure, unit, self._wording, written((number,)) == "1"):
                return words, 1 + count
        if not rest or number.has_scripts or rest[0].has_scripts:
            return None
        following = rest[0]
        if following.kind is Kind.FRACTION and all(
            map(terms.is_integer, ((number,), *following.parts))
        ):
            top, bottom = (int(written(part)) for part in following.parts)
            if 0 < top < bottom:
                return mixed_fraction(int(number.text), top, bottom, self._wording), 2
        has_point = following.sign == "."
        bar = rest[1] if has_point and len(rest) > 1 else following
        if bar.kind is Kind.ACCENT and terms.is_integer(bar.parts[0]):
            digits = self._words.accents["recurring"].format(
                self._wording.digits(written(bar.parts[0]))
            )
            point = self._wording.patterns.point * has_point
            return f"{self._base(number)} {point} {digits}", 2 + has_point
        return None

    def _base(self, node: Node) -> str:
        match node.kind:
            case Kind.BINOMIAL:
                return self._say("binomial", *map(self._enclosed, node.parts))
            case Kind.ROOT:
                return self._root(node)
            case Kind.ACCENT:
                inside = node.parts[0]
                words = self.row(inside)
                words = words if terms.is_product(inside) else self._say("long_accent", words)
                return self._words.accents[node.text].format(words)
            case Kind.GROUP:
                return self._group(node)
            case Kind.TABLE:
                return self._table(node)
        return self._symbols.name(node)

    def _enclosed(self, row: Row) -> str:
        return self.row(row) if terms.is_atom(row) else self._say("brackets", self.row(row))

    def _sign(self, row: Row, index: int, within: str) -> str:
        node = row[index]
        below, above = self.row(node.below), self.row(node.above)
        if node.text == "|" and below:
            return self._evaluated(below, above)
        words = self._symbols.sign(row, index, "reaction" if self._is_reaction else within)
        if node.sign in self._words.relations and node.has_scripts:
            if node.text == "=" and written(node.above) in ("def", "Δ", "△"):
                return self._words.relations["≔"]
            return self._say("labelled", words, f"{above}, {below}")
        return f"{words} {self._scripts(node, ())}" if node.has_scripts else words

    def _evaluated(self, below: str, above: str) -> str:
        return self._say("evaluated_between" if above else "evaluated_at", below, above)

    def _fraction(self, node: Node, must_close: bool) -> str:
        top, bottom = node.parts
        if terms.is_integer(top) and terms.is_integer(bottom) and not must_close:
            return fraction(int(written(top)), int(written(bottom)), self._wording)
        above, below = self.row(top), self.row(bottom)
        if terms.is_derivative(node):
            return self._say("derivative", above, below)
        is_short = terms.is_product(top) and terms.is_product(bottom) and not must_close
        return self._say("over" if is_short else "fraction", above, below)

    def _root(self, node: Node) -> str:
        inside, order = node.parts
        name = {"": "square_root", "2": "square_root", "3": "cube_root"}.get(written(order), "root")
        words = self._say(name, self.row(inside), self._enclosed(order))
        is_short = terms.is_atom(inside) and not node.has_scripts
        return words if is_short else self._say("long_root", words) + ","

    def _operator(self, node: Node, has_operand: bool) -> str:
        name, is_limit = self._words.operators[node.text], node.text.startswith("lim")
        below, above = self.row(node.below, "limit" * is_limit), self.row(node.above)
        if not (has_operand or node.has_scripts):
            return name
        if below and above:
            return self._say("operator_between", name, below, above)
        if below or above:
            return self._say("limit" if is_limit else "operator_over", name, below or above)
        return self._say("operator", name)

    def _argument(self, group: Node) -> str:
        if not terms.is_signed_atom(group.parts[0]):
            return f"{self._group(group)} {self._scripts(group, ())}"
        return f"{self.row(group.parts[0])}{',' * group.has_scripts} {self._scripts(group, ())}"

    def _group(self, node: Node) -> str:
        inside = node.parts[0]
        if self._is_reaction and written(inside) in _STATES:
            return self._words.symbols[_STATES[written(inside)]]
        signs = [each.sign for each in inside]
        if node.text in _INTERVALS and signs.count(",") == 1:
            comma = signs.index(",")
            ends = self.row(inside[:comma]), self.row(inside[comma + 1 :])
            return self._say(_INTERVALS[node.text], *ends)
        words = self.row(inside, node.text)
        if node.text == "||" and terms.is_atom(inside):
            return self._say("modulus", words) + "," * node.has_scripts
        if node.text == "{}" and (len(inside) < 2 or not {",", "|", ":"}.isdisjoint(signs)):
            return self._say("set", words)
        return self._say(_GROUPS.get(node.text, "brackets"), words)

    def _table(self, node: Node) -> str:
        lines = [line for line in node.parts if any(cell.parts[0] for cell in line)]
        numbers = [self._wording.number(count + 1) for count in range(len(lines))]
        if node.text in ("", "{"):
            said = [self.row(_as_one_line(line)) for line in lines]
            if not node.text:
                return "; ".join(said)
            cases = (self._say("case", *each) for each in zip(numbers, said, strict=True))
            return ", " + self._say("cases", "; ".join(cases))
        cells = (", ".join(self.row(cell.parts[0]) for cell in line) for line in lines)
        rows = "; ".join(self._say("row", *each) for each in zip(numbers, cells, strict=True))
        size = map(self._wording.number, (len(lines), max(map(len, lines), default=0)))
        return self._say("determinant" if node.text == "||" else "matrix", *size, rows)

    def _scripts(self, node: Node, rest: Row) -> str:
        if not node.has_scripts:
            return ""
        if node.style == "braced":
            return self._say("labelled", "", self.row(node.below + node.above))
        if node.text == "[]" and node.below and node.above:
            return self._evaluated(self.row(node.below), self.row(node.above))
        if node.kind is Kind.SCRIPTS and rest and rest[0].text[:1].isupper():
            return f"{self.row(node.above)}, {self.row(node.below)}"  # As in ¹⁴C and ⁿCᵣ.
        return f"{self._subscript(node)} {self._superscript(node)}"

    def _subscript(self, node: Node) -> str:
        words = self.row(terms.with_figures_parted(node.below))
        if node.text == "log" and words:
            return self._say("base", words)
        if not words or (terms.is_integer(node.below) and node.kind is not Kind.NUMBER):
            return words
        if terms.is_index(node.below):
            return self._say("subscript", words)
        return self._say("long_subscript", words) + ","

    def _superscript(self, node: Node) -> str:
        above = node.above
        if not above:
            return ""
        if named := self._symbols.superscript(node):
            return named
        words = self.row(above)
        if all(each.sign for each in above) or above[-1].sign in ("+", "−"):  # A prime or a charge.
            return words
        if len(above) == 1 and above[0].text == "()" and terms.is_index(above[0].parts[0]):
            return self._say("raised", self.row(above[0].parts[0]))
        if terms.is_signed_atom(above):
            return self._say("power", words) + "," * terms.is_name(node)
        return self._say("long_power", words)


def _as_one_line(cells: Row) -> Row:
    """Cells that are only aligned at a sign run on, and others have a pause between them."""
    line: list[Node] = []
    for cell in (cell.parts[0] for cell in cells if cell.parts[0]):
        if line and not (line[-1].sign or cell[0].sign in ("=", "<", ">", "≤", "≥", "≈", "+")):
            line.append(Node(Kind.SPACE, ","))
        line += cell
    return tuple(line)
