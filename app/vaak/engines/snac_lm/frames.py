"""Token ids to frames of seven codes, whatever the model gets wrong."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from vaak.core import Stage
from vaak.engines.snac.frame import Frame
from vaak.engines.snac_lm.ids import CODES, FIRST_CODE, FRAME_TOKENS, START_OF_SPEECH


def frame_tokens(frames: Iterable[Frame]) -> list[int]:
    return [
        FIRST_CODE + CODES * position + code
        for frame in frames
        for position, code in enumerate(frame)
    ]


class FrameParser(Stage[Iterable[int], list[Frame]]):
    """A token's position comes from its id and not from counting, so one slip harms one frame.

    A missing code is filled from the frame before. A doubled or foreign token is passed over.
    """

    # More than this, with no intact frame between them, stand in the place of speech.
    MOST_STRAYS = 2

    def __init__(self) -> None:
        self.intact = self.damaged = 0
        self.has_lost_speech = False
        self._strays = 0
        self._previous: Frame = (0,) * FRAME_TOKENS
        self._codes: list[int] = []
        self._last_position: int | None = None
        self._harmed = False

    def push(self, tokens: Iterable[int]) -> list[Frame]:
        frames = []
        for token in tokens:
            if token == START_OF_SPEECH and self._last_position is None:
                continue  # One layout leaves it to the model.
            position, code = divmod(token - FIRST_CODE, CODES)
            if not 0 <= position < FRAME_TOKENS or position == self._last_position:
                self._harmed = True
                self._strays += 1
                self.has_lost_speech |= self._strays > self.MOST_STRAYS
                continue
            if position < len(self._codes):
                frames.append(self._finish())
            if position > len(self._codes):
                self._fill(position)
            self._codes.append(code)
            self._last_position = position
            if position == FRAME_TOKENS - 1:
                frames.append(self._finish())
        return frames

    def flush(self) -> list[Frame]:
        """A last frame is mended if most of it came."""
        return [self._finish()] if len(self._codes) > FRAME_TOKENS // 2 else []

    def _fill(self, position: int) -> None:
        if len(self._codes) < position:
            self._harmed = True
        self._codes += self._previous[len(self._codes) : position]

    def _finish(self) -> Frame:
        self._fill(FRAME_TOKENS)
        if self._harmed:
            self.damaged += 1
        else:
            self.intact += 1
            self._strays = 0
        self._previous = tuple(self._codes)
        self._codes = []
        self._harmed = False
        return self._previous


class LoopDetector:
    """Notices the same few frames coming round for two seconds, and at least three times."""

    LONGEST_PERIOD = 32
    SHORTEST_LOOP = 24

    def __init__(self) -> None:
        self._recent: deque[Frame] = deque(maxlen=self.LONGEST_PERIOD)
        self._runs: dict[int, int] = {}

    def loops(self, frame: Frame) -> bool:
        recent = enumerate(self._recent, start=1) if frame in self._recent else ()
        self._runs = {period: self._runs.get(period, 0) + 1 for period, f in recent if f == frame}
        self._recent.appendleft(frame)
        return any(
            run + period >= max(self.SHORTEST_LOOP, 3 * period)
            for period, run in self._runs.items()
        )
