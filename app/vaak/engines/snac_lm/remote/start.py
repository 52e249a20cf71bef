"""Start-up on a token server: a warm-up that proves its model, the decoder, and a timing."""

from __future__ import annotations

import logging
from contextlib import ExitStack

from vaak.core import EngineInfo
from vaak.engines.snac_lm import parts, token_rate
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.engine import SnacLmEngine
from vaak.engines.snac_lm.remote.client import Outage
from vaak.engines.snac_lm.remote.suitability import check_served
from vaak.engines.snac_lm.remote.tokens import RemoteTokens
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.engines.snac_lm.warm_up import warm_up
from vaak.errors import GenerationFailed, ModelUnavailable
from vaak.settings import Settings

log = logging.getLogger(__name__)

_ADVICE_FOR_SPEED = (
    "For live speech, give the token server a faster GPU or smaller weights. "
    "Files, and callers with `buffer_ms`, still work."
)


async def start_remote(
    card: SnacLmCard, settings: Settings, source: RemoteTokens, voice: PresetVoice
) -> SnacLmEngine:
    prompter = await parts.load_prompter(card, settings)

    async def prove(candidate: RemoteTokens) -> None:
        check_served(candidate.served, card)
        try:
            await warm_up(candidate, prompter, voice, card.sampling)
        except Outage:
            raise
        except (GenerationFailed, ModelUnavailable) as error:
            name, cause = candidate.served.short_name, str(error).rstrip(".")
            if isinstance(error, GenerationFailed):  # /health shows the message to anyone.
                log.error("%s", error)
                cause = "the log has its error"
            message = f"serves {name}, which does not speak as {card.name} does ({cause})"
            raise ModelUnavailable(message) from error

    try:
        await prove(source)  # First, as the decoder can take minutes to compile.
    except ModelUnavailable as error:
        address = settings.vaak_token_server
        raise ModelUnavailable(f"The token server at {address} {error}.") from error
    pool, encoder = await parts.start_codec(card, settings)
    most = parts.most_streams(pool, settings)
    with ExitStack() as undo:
        undo.callback(pool.close)
        rates = await token_rate.measure_rates(
            source, card.sampling, min(most, source.concurrency or most)
        )
        undo.pop_all()
    on_time = token_rate.streams_in_real_time(rates)
    info = EngineInfo(
        model=card.name,
        backend=settings.vaak_token_api,
        device="token server",
        precision="unknown",
        # If all of its prompts keep time, only their number is a limit, and a restart may raise it.
        capacity=most
        if source.concurrency and on_time >= source.concurrency
        else min(most, on_time),
        details={
            "layout": voice.layout,
            "weights": source.served.short_name,
            "decoder": pool.description,
            "token_rate": token_rate.report_rates(rates, _ADVICE_FOR_SPEED),
        },
    )
    source.watch(prove)
    return SnacLmEngine(info, prompter, source, pool, encoder, card)
