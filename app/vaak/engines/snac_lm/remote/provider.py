"""The model on a token server: waiting for that, and checking it, before the decoder is built."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections.abc import Iterator
from importlib.util import find_spec

from vaak.engines.engine import Engine
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.remote.apis import Served
from vaak.engines.snac_lm.remote.client import LOADING, Outage, TokenClient
from vaak.engines.snac_lm.remote.suitability import check_served
from vaak.engines.snac_lm.remote.tokens import RemoteTokens
from vaak.engines.snac_lm.tokens import Provider
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.errors import BadInput, ModelUnavailable
from vaak.findings import Finding
from vaak.settings import Settings

log = logging.getLogger(__name__)

_PACKAGES = ("torch", "snac", "tokenizers")
_HOW_TO_START = "DEPLOYMENT.md shows how to start one, under Token servers."


class RemoteProvider(Provider):
    extra = "remote"

    def __init__(self, card: SnacLmCard, settings: Settings) -> None:
        if any(voice.adapter for voice in card.voices.values()):
            raise BadInput(
                f"The card {card.name}: adapters need the embedded engine. Unset "
                "VAAK_TOKEN_SERVER, or merge the adapter into the server's weights.",
                param="adapter",
            )
        super().__init__(card, settings)

    async def wait_until_startable(self) -> None:
        await wait_for_server(self.settings, math.inf)

    async def start(self, warm_voice: PresetVoice) -> Engine:
        from vaak.engines.snac_lm.remote.start import start_remote

        served = await wait_for_server(self.settings, self.settings.vaak_stall_seconds)
        source = RemoteTokens(TokenClient(self.settings), served)
        return await start_remote(self.card, self.settings, source, warm_voice)

    def download(self) -> None:
        """The server has the weights."""

    def examine(self) -> Iterator[Finding]:
        if missing := [name for name in _PACKAGES if find_spec(name) is None]:
            remedy = "In Vaak's folder, run pip install '.[remote]'."
            yield Finding("Packages", f"not installed: {', '.join(missing)}", "problem", remedy)
        address = self.settings.vaak_token_server
        try:
            served = asyncio.run(TokenClient(self.settings).describe())
            check_served(served, self.card)
        except (Outage, ModelUnavailable) as error:
            state = error.state if isinstance(error, Outage) else error
            yield Finding("Token server", f"{address} {state}", "problem", _HOW_TO_START)
        else:
            context = f"{served.context_length} tokens of context"
            if served.concurrency:
                context += f" in each of {served.concurrency} slots"  # llama.cpp's own word.
            yield Finding("Token server", f"{address} serves {served.short_name}, with {context}")


async def wait_for_server(settings: Settings, patience: float) -> Served:
    """One that is loading is waited for. One that does not answer has `patience` seconds."""
    client, address = TokenClient(settings), settings.vaak_token_server
    gives_up_at, last_state = time.monotonic() + patience, None
    while True:
        try:
            return await client.describe()
        except ModelUnavailable as error:
            raise ModelUnavailable(f"The token server at {address} {error}.") from None
        except Outage as outage:
            if outage.state != LOADING and time.monotonic() > gives_up_at:
                message = f"The token server at {address} {outage.state}. {_HOW_TO_START}"
                raise ModelUnavailable(message) from None
            if outage.state != last_state:
                log.warning("Waiting for the token server at %s, which %s", address, outage.state)
            last_state = outage.state
        await asyncio.sleep(0.5)
