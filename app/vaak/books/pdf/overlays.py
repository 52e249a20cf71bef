"""What is drawn over a page's text or under it: a watermark, or the stroke that makes + into ±."""

from __future__ import annotations

import numpy as np
import regex

from vaak.books.pdf.drawing import Rule
from vaak.books.pdf.glyphs import Glyphs
from vaak.books.pdf.page import Line
from vaak.books.pdf.pool import Pool

_UNDERLINED = {"+": "±", "<": "≤", ">": "≥"}
_SIGN = regex.compile("[+<>]")
_WIDEST_SIGN = 16  # In points.
_WATERMARK_SIZE = 1.8  # Against the text under it.
_FEWEST_GLYPHS_UNDER = 20


def join_underlined_signs(glyphs: Glyphs, rules: list[Rule]) -> None:
    """A typist who has no ± underlines a plus."""
    short = [rule for rule in rules if rule.end - rule.start < _WIDEST_SIGN]

    def sign(found: regex.Match[str]) -> str:
        x, y = float(glyphs.x[found.start()]), float(glyphs.y[found.start()])
        under = [e for e in short if abs(e.start - x) < 1.5 and 0 <= e.place - y < 2.5]
        is_underlined = any(abs(e.end - glyphs.box(found.start()).right) < 1.5 for e in under)
        return _UNDERLINED[found[0]] if is_underlined else found[0]

    if short and (text := _SIGN.sub(sign, glyphs.text)) != glyphs.text:
        glyphs.rewrite(text)


def take_watermark(pool: Pool, page: int) -> list[Line]:
    """Large print that slants across the text. Its glyphs leave the pool."""
    glyphs = pool.glyphs
    styles = (glyphs.style(index) for index in _on_a_slant(glyphs))
    marks = {e for e in styles if not e.is_upright and e.size > _WATERMARK_SIZE * pool.usual_size}
    if not marks:
        return []
    own = [index for index in glyphs.printed.tolist() if glyphs.style(index) in marks]
    left, right = float(glyphs.x[own].min()), float(glyphs.x[own].max())
    top, bottom = float(glyphs.y[own].min()), float(glyphs.y[own].max())
    x, y = glyphs.x[glyphs.printed], glyphs.y[glyphs.printed]
    inside = np.count_nonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
    if inside - len(own) < _FEWEST_GLYPHS_UNDER:
        return []
    pool.is_free[own] = False
    text = "".join(" " * (glyphs.text[n - 1 : n] == " ") + glyphs.text[n] for n in own).strip()
    place = (left, top, right, bottom, page)
    size = round(pool.usual_size, 1)  # Its own size would make a heading of it.
    return [Line(text, size, *place, is_aside=True, is_watermark=True)]


def _on_a_slant(glyphs: Glyphs) -> list[int]:
    """Those that stand between two others on a diagonal. Few do, so few styles are looked up."""
    at = glyphs.printed
    across, down = np.diff(glyphs.x[at]), np.diff(glyphs.y[at])
    is_slant = (np.abs(down) > 0.25 * np.abs(across)) & (np.abs(across) > 0.25 * np.abs(down))
    is_straight = np.abs(np.diff(np.arctan2(down, across))) < 0.02
    return [int(index) for index in at[1:-1][is_slant[1:] & is_slant[:-1] & is_straight]]
