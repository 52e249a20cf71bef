"""Each model's slots for streams, and one request's hold on them."""

from __future__ import annotations

import time
from functools import partial

from vaak.models.model import Model
from vaak.models.registry import Registry
from vaak.scheduling import Claim, Claimant
from vaak.server.admission import Admission
from vaak.server.errors import engine_down
from vaak.settings import Settings

_ANYONE = Claimant()


class StreamSlots:
    """The totals are over every model that is loaded."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        def capacity(model: Model) -> int:
            if not model.is_loaded:
                return 0
            return settings.vaak_max_streams or model.capacity

        queue, seconds = settings.vaak_max_queue, settings.vaak_queue_seconds
        self.of = {
            model: Admission(partial(capacity, model), queue, seconds, is_in_steps=True)
            for model in registry
        }

    @property
    def live(self) -> int:
        return sum(admission.live for admission in self.of.values())

    @property
    def queued(self) -> int:
        return sum(admission.queued for admission in self.of.values())

    @property
    def slots(self) -> int:
        return sum(admission.slots for admission in self.of.values())


class SlotLease:
    """One request's slot of the model that it is using, and its place in its key's limit.

    A request that `is_resuming` goes on with a reply that has begun, and so is never refused.
    """

    def __init__(
        self,
        slots: StreamSlots,
        has_listener: bool,
        claimant: Claimant = _ANYONE,
        key_limit: Admission | None = None,
        is_resuming: bool = False,
    ) -> None:
        self._slots = slots
        self._key_limit = key_limit
        self._slot = Claim(claimant, has_listener, is_resuming)
        self._place = Claim(claimant, has_listener, is_resuming)
        self._model: Model | None = None
        self._has_place = False
        self.queued_seconds = 0.0

    async def take_place(self) -> None:
        if self._key_limit and not self._has_place:
            await self._key_limit.acquire(self._place)
            self._place.resume()
            self._has_place = True

    async def acquire(self, model: Model) -> None:
        admission = self._slots.of[model]
        if model is self._model and admission.renew(self._slot):
            return
        if trouble := model.trouble():
            raise engine_down(trouble)
        # Two requests that each kept one model's slot and waited for the other's would never end.
        self._release_slot()
        arrived = time.monotonic()
        await self.take_place()
        await admission.acquire(self._slot)
        self._slot.resume()
        self._model = model
        self.queued_seconds += time.monotonic() - arrived

    def release(self) -> None:
        self._release_slot()
        if self._key_limit:
            self._key_limit.release(self._place)
            self._has_place = False

    def _release_slot(self) -> None:
        if self._model:
            self._slots.of[self._model].release(self._slot)
            self._model = None
