"""Where a listener would be who began to play at the first sample."""

import time

# Puts a listener who has heard nothing ahead of any who has, and the longest-waiting first.
_HEAD_START = 60.0
# Puts work that nobody hears live behind every listener.
_UNHURRIED = 86_400.0


class Playhead:
    def __init__(self, has_listener: bool = True) -> None:
        self.has_listener = has_listener
        self.created = time.monotonic()
        self._dry_at: float | None = None

    def due(self) -> float:
        """When the audio given so far runs out."""
        if not self.has_listener:
            return self.created + _UNHURRIED
        return self.created - _HEAD_START if self._dry_at is None else self._dry_at

    def advance(self, seconds: float) -> bool:
        """Counts audio as delivered, and tells whether it came too late."""
        now = time.monotonic()
        late = self._dry_at is not None and now > self._dry_at
        self._dry_at = max(now, self._dry_at or now) + seconds
        return late

    def restart_if_dry(self) -> None:
        """For when it was the text that ran out, and not the engine that fell behind."""
        if self._dry_at is not None and self._dry_at < time.monotonic():
            self.created = time.monotonic()
            self._dry_at = None
