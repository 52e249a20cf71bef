"""Prompt layouts: the control ids that go around a text. Svara's makers have used several."""

from dataclasses import dataclass
from typing import Literal

from vaak.engines.snac_lm.ids import (
    AUDIO,
    BOS,
    END_OF_HUMAN,
    END_OF_TURN,
    START_OF_AI,
    START_OF_HUMAN,
    START_OF_SPEECH,
)

# Whose tokenizer a layout needs. That also decides how the speaker and the style are written.
Family = Literal["svara", "indic-speak", "veena"]


@dataclass(frozen=True)
class Template:
    """A leading space makes the speaker's name another token."""

    before: tuple[int, ...]
    after: tuple[int, ...]
    leading_space: bool = False
    family: Family = "svara"


LAYOUTS: dict[str, Template] = {
    # The makers' notebook for v1. It writes out a turn, and then wraps it in a second one.
    "notebook": Template(
        before=(START_OF_HUMAN, BOS, START_OF_HUMAN, AUDIO),
        after=(
            *(END_OF_TURN, END_OF_HUMAN, START_OF_AI),
            *(END_OF_TURN, END_OF_HUMAN, START_OF_AI, START_OF_SPEECH),
        ),
        leading_space=True,
    ),
    # Their server until November 2025. The model gives START_OF_SPEECH itself.
    "early": Template(
        before=(BOS, START_OF_HUMAN, AUDIO),
        after=(END_OF_TURN, END_OF_HUMAN, START_OF_AI),
        leading_space=True,
    ),
    # Their server since.
    "svara": Template(
        before=(BOS, START_OF_HUMAN, AUDIO),
        after=(END_OF_HUMAN, END_OF_TURN, START_OF_AI, START_OF_SPEECH),
    ),
    # Orpheus's own and, by report, that of the makers' demo page. It has no AUDIO token.
    "orpheus": Template(
        before=(START_OF_HUMAN, BOS),
        after=(END_OF_TURN, END_OF_HUMAN, START_OF_AI, START_OF_SPEECH),
    ),
    # As its model card has it. Its makers' server leaves START_OF_SPEECH to the model.
    "indic-speak": Template(
        before=(START_OF_HUMAN, BOS),
        after=(END_OF_TURN, END_OF_HUMAN, START_OF_AI, START_OF_SPEECH),
        family="indic-speak",
    ),
    "veena": Template(
        before=(START_OF_HUMAN,),
        after=(END_OF_HUMAN, START_OF_AI, START_OF_SPEECH),
        family="veena",
    ),
}


def layouts_like(layout: str) -> list[str]:
    """Those that the same weights can be asked in. Any other has ids that mean something else."""
    return [name for name, each in LAYOUTS.items() if each.family == LAYOUTS[layout].family]
