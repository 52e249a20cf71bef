"""The bytes that all unfinished bodies and messages may hold between them."""

from vaak.server.errors import HttpError

MIB = 1 << 20
MOST_HELD = 128 * MIB
# A request without a recording is smaller than this, and is never refused for others' sake.
SMALL = MIB // 2


class BodyBudget:
    def __init__(self) -> None:
        self._held: dict[object, int] = {}

    def hold(self, owner: object, size: int) -> None:
        """`size` is all that this owner holds by now."""
        if size <= SMALL:
            return
        self._held[owner] = size
        if sum(self._held.values()) > MOST_HELD:
            self.release(owner)
            message = f"Large requests hold {MOST_HELD // MIB} MiB in all, the limit. Try again."
            raise HttpError(413, message, "server_memory_limit", retry_after=2)

    def release(self, owner: object) -> None:
        self._held.pop(owner, None)
