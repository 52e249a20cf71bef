"""Tells the asterisks of emphasis from those that are a part of the text."""

import regex

from vaak.text.languages import sentence_marks

MASK = "XXXX"
_ITALIC_AND_BOLD = 3
_VARIABLE = r"\b[A-Za-z]{1,2}"
# Each of these is matched where the run of asterisks begins.
_ALONE = regex.compile(rf"""(?<=[ ("'“‘])\*(?=[\s.,;:!?{sentence_marks()})"'”’])(?!["']\w)""")
_OPERATOR = regex.compile(
    rf"""(?x) (?<=[\d)]) \*\*?+ (?:[\d(]|-\d|{_VARIABLE}\b)
      | (?<={_VARIABLE}) \*\*?+ [\d(] | (?<=[A-Za-z]) \* \d | (?<=\b[A-Za-z]) \* [A-Za-z]\b
      | (?<=\b[A-Z]{{1,9}}[-+/^*]{{0,4}}) \* [-+/^]{{0,4}}[A-Z]{{1,9}}\b
      | (?<=[A-Z][-+/^]|[A-Z]{{2}}[-+/^][A-Z]{{1,9}}) \* (?![a-z]) | \* [+/^][A-Z]{{2}}
      | (?<=(?:[\d)]|\b[A-Za-z])\ ) \*\*\ [\d(] | (?<=[\d)]\ ) \* \d{{1,3}}\b"""
)
_MASK = regex.compile(
    r"""(?x) (?<![\w)]) \*\*?+ \d{4,18}+(?![.,]\d|\w) | \*{3,} \d\d
      | (?<=\d) \*{2,}+ -\d{3} | (?<=\d) \*{3} \d | (?<=(?<![\p{Sc}\d.,])\d{3,18}) \*{3}"""
)
_AFTER_NUMBER = regex.compile(r"(?<=\d[%)]?|\d/-)")
_ESCAPED_SIGN = regex.compile(r"(?<=\d[%)]?)|(?<= )\\\* ")


class Asterisks:
    """Emphasis that is open is a set of bits, each the width of its mark: 1 italic, and 2 bold."""

    def __init__(self) -> None:
        self._open = 0

    def end_block(self) -> None:
        self._open = 0

    def in_place_of(self, run: regex.Match[str]) -> str:
        text, start, end = run.string, run.start(), run.end()
        width, before, after = end - start, text[start - 1], text[end]
        if width > _ITALIC_AND_BOLD:
            return MASK if _MASK.match(text, start) else ""
        is_operator = _OPERATOR.match(text, start) is not None
        closed = 0 if before.isspace() else width & self._open
        if closed:
            self._open -= closed
            return "*" * (width - closed) if before.isdigit() else ""
        if not self._is_closed_later(run) or (is_operator and not before.isspace()):
            if _MASK.match(text, start):
                return MASK
            if is_operator or _ALONE.match(text, start) or _AFTER_NUMBER.match(text, start):
                return run[0]
        is_footnote = before.isalpha() and not after.isalnum()
        if not (after.isspace() or is_footnote):
            self._open |= width
        return ""

    def _is_closed_later(self, run: regex.Match[str]) -> bool:
        """In "**Card *5678**", the closing asterisks belong to the bold around it."""
        if not run["closing_stars"]:
            return False
        width = len(run["closing_stars"])
        return bool(width & len(run[0]) or not width & self._open)


def is_sign(escaped: regex.Match[str]) -> bool:
    """For an asterisk after a backslash."""
    return _ESCAPED_SIGN.match(escaped.string, escaped.start()) is not None
