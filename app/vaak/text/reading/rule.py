"""A rule knows one shape of text, and proposes words for it. `choice.py` decides."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import regex

if TYPE_CHECKING:
    from vaak.text.reading.context import Context
    from vaak.text.reading.wording import Wording

Match = regex.Match[str]


class Proposal(NamedTuple):
    """One way to say the text up to `end`."""

    words: str
    end: int
    # What the rule saw in the text's own shape. They are weighed beside the clues around it.
    facts: tuple[str, ...] = ()
    # Its table in assets/evidence.toml. By default that has the rule's name.
    kind: str = ""
    # What it measures and how much, by which the two sides of a dash are compared.
    measure: str | None = None
    value: float | None = None


Say = Callable[[Match, "Context"], Proposal | list[Proposal] | str | None]


class Rule(NamedTuple):
    """`say` gives the words for its match, or proposals if it has more to tell, or None."""

    pattern: str
    say: Say


class Rules:
    def __init__(self, *rules: Rule) -> None:
        self.rules = rules
        self._compiled: dict[Wording, list[tuple[regex.Pattern[str], Say]]] = {}

    def proposals(self, context: Context, position: int) -> Iterator[Proposal]:
        wording, text = context.wording, context.text
        if wording not in self._compiled:
            self._compiled[wording] = [(wording.pattern(p), say) for p, say in self.rules]
        for pattern, say in self._compiled[wording]:
            found = pattern.match(text, position)
            said = say(found, context) if found else None
            if found and isinstance(said, str):
                yield Proposal(said, found.end(), kind=say.__name__)
            elif isinstance(said, Proposal):
                yield said if said.kind else said._replace(kind=say.__name__)
            elif isinstance(said, list):
                yield from (each._replace(kind=each.kind or say.__name__) for each in said)


def rule(pattern: str) -> Callable[[Say], Rule]:
    """The pattern is verbose, so a space in it is written [ ]. «name» is a language's list."""
    return lambda say: Rule(pattern, say)


def facts(**holds: object) -> tuple[str, ...]:
    """The names of those that hold, with spaces for underscores."""
    return tuple(name.replace("_", " ") for name, is_true in holds.items() if is_true)
