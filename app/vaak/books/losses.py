"""All that a book lost on its way to speech, for its report and its summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from vaak.books.book import Book, Chapter
from vaak.books.chapters import chapter_at
from vaak.core import LeftOut
from vaak.text.markup.escapes import unescaped


def losses_of(
    book: Book, planned: Iterable[LeftOut], chapters: Sequence[Chapter] | None = None
) -> dict[str, list[dict[str, Any]]]:
    """The report's `left_out` and `unread`. `planned` are the planner's, in the book's text.

    With `chapters`, what the others left out is not listed.
    """
    left_out: list[dict[str, Any]] = [
        {"span": list(each.span), "reason": each.reason.value, "text": each.text}
        | ({"page": each.page} if each.page else {})
        | ({"file": each.file} if each.file else {})
        for each in book.left_out
    ]
    for each in planned:
        if book.is_converted and each.reason == "markup":  # Its reader wrote that.
            continue
        text = book.text[each.span[0] : each.span[1]]
        words = unescaped(text) if book.is_converted else text
        left_out.append({"span": list(each.span), "reason": each.reason, "text": words})
    if chapters is not None:
        wanted = set(chapters)
        left_out = [each for each in left_out if chapter_at(book, each["span"][0]) in wanted]
    return {
        "left_out": sorted(left_out, key=lambda entry: entry["span"]),
        "unread": [{"part": each.part, "cause": each.cause} for each in book.unread],
    }


def loss_lines(report: Mapping[str, Sequence[Mapping[str, Any]]]) -> list[str]:
    """A count of each kind, and a line for each part that was not read. None if nothing is lost."""
    counts = Counter(entry["reason"] for entry in report["left_out"])
    del counts["control"]  # It was obeyed.
    kinds = ", ".join(f"{reason} {count}" for reason, count in counts.most_common())
    unread = [f"Could not read {each['part']}: {each['cause']}." for each in report["unread"]]
    return [f"Left out: {kinds}.", *unread] if counts else unread
