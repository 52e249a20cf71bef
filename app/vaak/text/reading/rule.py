"""What a rule is, and how it looks at the words around its match."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import regex

from vaak.text.languages import Cue, sentence_marks
from vaak.text.reading.wording import Wording

Match = regex.Match[str]
_STOP = regex.compile(rf"[.,;!?{sentence_marks()}] ", regex.REVERSE)
_GAP = regex.compile(r"[ .:#=-]{0,4}")


@dataclass(frozen=True)
class Reading:
    """The words for the text up to `end`. Two of one `kind` around a dash may be a range."""

    words: str
    end: int
    kind: str | None = None
    value: float | None = None


Say = Callable[[Match, Wording], Reading | str | None]


@dataclass(frozen=True)
class Rule:
    """`say` gives the words for a match, a `Reading` if it read further, or None to decline."""

    pattern: str
    say: Say

    def read(self, text: str, position: int, wording: Wording) -> Reading | None:
        found = wording.pattern(self.pattern).match(text, position)
        if found is None:
            return None
        said = self.say(found, wording)
        return Reading(said, found.end()) if isinstance(said, str) else said


def rule(pattern: str) -> Callable[[Say], Rule]:
    """The pattern is verbose, so a space in it is written [ ]."""
    return lambda say: Rule(pattern, say)


def before(found: Match, reach: int = 30) -> str:
    """The text that leads up to a match, back to the start of its clause."""
    text = found.string[max(0, found.start() - reach) : found.start()]
    stop = _STOP.search(text, 0, max(0, len(text) - 1))
    return text[stop.end() :] if stop else text


def after(found: Match, reach: int = 30) -> str:
    return found.string[found.end() : found.end() + reach]


def near(found: Match, wording: Wording, *cues: Cue) -> bool:
    return wording.cue(*cues).search(before(found)) is not None


def follows(found: Match, wording: Wording, *cues: Cue) -> bool:
    """Whether such a word comes directly before the match."""
    text = before(found)
    return any(_GAP.fullmatch(text, cue.end()) for cue in wording.cue(*cues).finditer(text))


def precedes(found: Match, wording: Wording, *cues: Cue) -> bool:
    return wording.cue(*cues).match(after(found).lstrip()) is not None
