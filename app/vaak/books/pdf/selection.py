"""The pages of a PDF that were asked for."""

import regex

from vaak.errors import BadInput

_RANGE = regex.compile(r"\s*([0-9]{1,9})\s*(?:(-)\s*([0-9]{1,9})?\s*)?")


def chosen_pages(wanted: str | None, count: int) -> set[int]:
    """Their indexes, from a list such as "2-5,9,12-" that counts from 1."""
    if wanted is None:
        return set(range(count))
    chosen: set[int] = set()
    for part in wanted.split(","):
        found = _RANGE.fullmatch(part)
        if not found:
            raise BadInput(f"Give the pages as in 2-5,9, and not as {wanted!r}.", param="pages")
        first = int(found[1])
        last = int(found[3] or (count if found[2] else first))
        if not 1 <= first <= last <= count:
            message = f"The PDF's pages run from 1 to {count}, so it has no {part.strip()}."
            raise BadInput(message, param="pages")
        chosen.update(range(first - 1, last))
    return chosen
