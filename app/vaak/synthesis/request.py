"""One request for speech, from its route to its last sample."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from vaak.models.model import Model
from vaak.models.router import Router
from vaak.options import Options
from vaak.scheduling import Playhead
from vaak.synthesis.report import SpeechReport
from vaak.synthesis.source import TextSource
from vaak.text.lexicon import Lexicon
from vaak.text.segment import Delivery
from vaak.voices.owners import Caller


class Mode(Enum):
    # A listener hears it while its text is being written, so the next segment may never come.
    LIVE_TEXT = auto()
    # A listener hears it as it is made.
    STREAM = auto()
    # Nobody hears a segment before it is complete, so no broken take is heard.
    FILE = auto()


class Lease(Protocol):
    """One request's claim on the capacity of the models that it uses."""

    async def acquire(self, model: Model) -> None:
        """Before each segment. Waits for a place unless the request has one, or refuses."""

    def release(self) -> None:
        """The request has nothing to synthesise for now."""


@dataclass(eq=False, kw_only=True)
class Request:
    """Whoever made it may change its fields until it is planned or started. It is used once.

    Attributes:
        router: The models and voices as its caller sees them.
        dictionary: The pronunciations that lie under those of its `options`.
        has_listener: Somebody hears the audio as it is made.
        id: Its name in a server's log.
        lease: Its hold on a server's slots. Without one it waits for nobody.
        delivery: The voice, and so the model, that it begins with, once the planner has found it.
    """

    source: TextSource
    options: Options
    router: Router
    dictionary: Lexicon
    has_listener: bool = True
    id: str | None = None
    lease: Lease | None = None
    report: SpeechReport = field(default_factory=SpeechReport)
    playhead: Playhead = field(init=False)
    delivery: Delivery | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.start_clock()

    @property
    def caller(self) -> Caller:
        return self.router.caller

    @property
    def mode(self) -> Mode:
        if not self.has_listener:
            return Mode.FILE
        return Mode.LIVE_TEXT if self.source.whole_text is None else Mode.STREAM

    def start_clock(self) -> None:
        """Its deadlines, and its time to first audio, count from now."""
        self.playhead = Playhead(self.has_listener)
