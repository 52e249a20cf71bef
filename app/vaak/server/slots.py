"""Each model's slots for streams, and one request's hold on them."""

from __future__ import annotations

import time
from functools import partial

from vaak.models.registry import Model, Registry
from vaak.server.admission import Admission
from vaak.server.errors import HttpError
from vaak.settings import Settings


class StreamSlots:
    """The totals are over every model that is loaded."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        def capacity(model: Model) -> int:
            if not model.is_loaded:
                return 0
            return settings.vaak_max_streams or model.engine.info.capacity

        queue, seconds = settings.vaak_max_queue, settings.vaak_queue_seconds
        self.of = {model: Admission(partial(capacity, model), queue, seconds) for model in registry}

    @property
    def live(self) -> int:
        return sum(admission.live for admission in self.of.values())

    @property
    def queued(self) -> int:
        return sum(admission.queued for admission in self.of.values())

    @property
    def slots(self) -> int:
        return sum(admission.slots for admission in self.of.values())


class Lease:
    """A slot of each model that one request has used so far."""

    def __init__(self, slots: StreamSlots) -> None:
        self._slots = slots
        self._held: set[Model] = set()
        self.queued_seconds = 0.0

    async def acquire(self, model: Model) -> None:
        if model in self._held:
            return
        if failure := model.failure():
            raise HttpError(503, f"The engine is down: {failure}.", "engine_down", retry_after=10)
        arrived = time.monotonic()
        await self._slots.of[model].acquire()
        self._held.add(model)
        self.queued_seconds += time.monotonic() - arrived

    def release(self) -> None:
        while self._held:
            self._slots.of[self._held.pop()].release()
