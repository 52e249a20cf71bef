"""The pages of a PDF as a list such as "2-5,9"."""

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


def named_pages(numbers: list[int]) -> str:
    """As in "pages 2-5,9", which `--pages` takes. The numbers are in order."""
    firsts = [number for number in numbers if number - 1 not in numbers]
    lasts = [number for number in numbers if number + 1 not in numbers]
    ranges = (f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
    return f"{'pages' if len(numbers) > 1 else 'page'} {','.join(ranges)}"
