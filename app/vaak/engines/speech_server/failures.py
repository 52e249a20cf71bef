"""The ways in which a speech server fails, by what should be done about each."""

from __future__ import annotations

from vaak.errors import GenerationFailed


class ServerFailed(GenerationFailed):
    """Asking again would not help.

    Attributes:
        state: What the server does, as "cannot be reached". It is in Vaak's own words, and has
            no address, so anyone may be shown it.
        words: The server's own, which are for the operator.
        may_pass: It is worth asking again at once.
        is_outage: Every other request would fail too.
        casts_doubt: Other requests might fail too, so the server should be checked.
    """

    code = "generation_failed"
    may_pass = False
    is_outage = False
    casts_doubt = True

    def __init__(self, state: str, words: str = "") -> None:
        self.state, self.words = state, words
        # That code keeps a message from callers, and sends it to the log.
        super().__init__(self.told_of("The speech server"), code="engine_failed" if words else None)

    def name_voice(self, voice: str) -> None:
        """For a failure that may be this voice's alone."""
        server = f"For the voice {voice}, the speech server"
        self.args = (self.told_of(server),)
        self.summary = f"{server} {self.state}."

    def told_of(self, server: str) -> str:
        return f"{server} {self.state}" + (f": {self.words!r}." if self.words else ".")


class Refused(ServerFailed):
    """It finds fault with the request, and may have named the field in `param`."""

    casts_doubt = False


class Faltered(ServerFailed):
    may_pass = True


class NotReady(Faltered):
    code = "engine_down"


class Busy(NotReady):
    code = "engine_busy"
    casts_doubt = False


class Unreachable(NotReady):
    is_outage = True


class Unusable(ServerFailed):
    code = "engine_down"
    is_outage = True


class Stalled(Unusable):
    """It is not asked again, because the listener has already waited for the whole limit."""
