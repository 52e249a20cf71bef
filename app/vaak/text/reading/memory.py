"""What the reader remembers from one clause of a text to the next."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vaak.text.reading.choice import Choice

REACH = 160
_MOST_CODES = 16


class Memory:
    """A reading may depend on earlier text, but on nothing after its own clause.

    So a text is read the same whether or not its first clause is spoken before the rest has come.
    """

    def __init__(self, choices: list[Choice] | None = None) -> None:
        self.lead = ""
        self.codes: deque[str] = deque(maxlen=_MOST_CODES)
        self.choices = choices  # If there is a list, each choice is added to it.

    def remember(self, clause: str) -> None:
        clause = clause.strip()
        stop = "." if clause[-1:].isalnum() else ""  # A heading or a list item has none.
        lead = f"{self.lead}{clause}{stop} "
        self.lead = lead if len(lead) <= REACH else lead[-REACH:].partition(" ")[2]
