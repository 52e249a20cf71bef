"""What a page has that is not the work: its number, running heads, contents and notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from vaak.books.book import Omission, Reading, Reason
from vaak.books.pdf.contents import Contents
from vaak.books.pdf.footnotes import footnotes_of, without_marks
from vaak.books.pdf.margins import MARGIN, Margins
from vaak.books.pdf.page import Line, Page


def body_size(pages: Sequence[Page]) -> float:
    letters: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            letters[line.size] += 0 if page.has_in_margin(line, MARGIN) else len(line.text)
    return letters.most_common(1)[0][0]


def body_lines(
    pages: Sequence[Page], margins: Margins, size: float, reading: Reading
) -> tuple[list[Line], list[Omission]]:
    """The lines, each with what was left out after it, and what was left out before the first."""
    contents = Contents(pages, margins.last_page_number)
    lines: list[Line] = []
    left_out: list[list[Omission]] = [[]]
    for page in pages:
        left_out[-1] += page.left_out
        reasons: dict[Line, Reason] = {}
        marks: set[str] = set()
        if not reading.keep_all:
            reasons = margins.furniture_of(page)
            reasons |= {line: Reason.LINE_NUMBER for line in page.lines if line.is_line_number}
            reasons |= {line: Reason.WATERMARK for line in page.lines if line.is_watermark}
            inner = [line for line in page.lines if line not in reasons]
            notes, marks = footnotes_of(inner, size)
            reasons |= dict.fromkeys(notes, Reason.NOTE)
            reasons |= dict.fromkeys(contents.among(inner), Reason.CONTENTS)
        previous = None
        for line in page.lines:
            reason = reasons.get(line)
            if reason in (Reason.NOTE, Reason.CONTENTS) and reason is previous:
                left_out[-1][-1] = replace(
                    left_out[-1][-1], text=f"{left_out[-1][-1].text} {line.printed}"
                )
            elif reason:
                left_out[-1].append(Omission(reason, line.printed, page=page.number))
            else:
                text, removed = line.text, list[str]()
                cells = line.cells
                if not reading.keep_all:
                    text, removed = without_marks(text, marks)
                    cells = tuple(replace(e, text=without_marks(e.text, marks)[0]) for e in cells)
                is_aside = line.is_aside or margins.recurs(line)
                is_same = (text, cells, is_aside) == (line.text, line.cells, line.is_aside)
                lines.append(
                    line if is_same else replace(line, text=text, cells=cells, is_aside=is_aside)
                )
                left_out.append([Omission(Reason.NOTE_MARK, e, page=page.number) for e in removed])
            previous = reason
    first, *others = left_out
    pairs = zip(lines, others, strict=True)
    return [replace(e, left_out=tuple(after)) if after else e for e, after in pairs], first
