"""Each model's slots for streams, and one request's hold on them."""

from __future__ import annotations

import time
from functools import partial

from vaak.models.registry import Model, Registry
from vaak.scheduling import keeps_its_slot, slot_priority
from vaak.server.admission import Admission
from vaak.server.errors import engine_down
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
    """The slot of the model that one request is using."""

    def __init__(self, slots: StreamSlots, has_listener: bool) -> None:
        self._slots = slots
        self._has_listener = has_listener
        self._held: set[Model] = set()
        self._was_admitted = False
        self.queued_seconds = 0.0

    async def acquire(self, model: Model) -> None:
        admission = self._slots.of[model]
        if model in self._held and keeps_its_slot(self._has_listener, admission.first_waiting):
            return
        if trouble := model.trouble():
            raise engine_down(trouble)
        # Two requests that each kept one model's slot and waited for the other's would never end.
        self.release()
        arrived = time.monotonic()
        priority = slot_priority(self._has_listener, self._was_admitted)
        await admission.acquire(priority, self._was_admitted)
        self._held.add(model)
        self._was_admitted = True
        self.queued_seconds += time.monotonic() - arrived

    def release(self) -> None:
        while self._held:
            self._slots.of[self._held.pop()].release()
