"""Start-up: the decoder, the weights, vLLM, and a warm-up that proves and times them."""

from __future__ import annotations

import asyncio
import logging
from contextlib import AsyncExitStack

from vaak.core import EngineInfo
from vaak.engines.snac_lm import checkpoint, parts, token_rate
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.failures import explain_failure
from vaak.engines.snac_lm.embedded.requirements import advice_for_speed
from vaak.engines.snac_lm.embedded.tokens import VllmTokens, check_names
from vaak.engines.snac_lm.engine import SnacLmEngine
from vaak.engines.snac_lm.voices import PresetVoice, by_adapter
from vaak.engines.snac_lm.warm_up import warm_up
from vaak.errors import ModelUnavailable

log = logging.getLogger(__name__)


async def start_snac_lm(card: SnacLmCard, launch: Launch, voice: PresetVoice) -> SnacLmEngine:
    settings = launch.settings
    check_names(settings)
    prompter = await parts.load_prompter(card, settings)
    async with AsyncExitStack() as undo:
        # Before the weights, so that a decoder which cannot be built costs no download.
        pool, encoder = await parts.start_codec(card, settings)
        undo.callback(pool.close)
        weights = await asyncio.to_thread(checkpoint.fetch_weights, card, settings)
        capacity = parts.most_streams(pool, settings)
        streams = settings.vaak_max_streams or capacity
        log.info("Starting vLLM on %s. This can take minutes", card.repository)
        try:
            arguments = launch.engine_arguments(weights, streams)
            source = await VllmTokens.start(arguments, settings.vaak_stall_seconds, launch.adapters)
            undo.push_async_callback(source.aclose)
            adapted = by_adapter(card.presets())
            for each in (voice, *adapted.values()):
                await warm_up(source, prompter, each, card.sampling)
            rates = await token_rate.measure_rates(source, card.sampling, min(capacity, streams))
        except Exception as error:
            cause = explain_failure(error, launch)
            raise ModelUnavailable(f"{card.repository} cannot run: {cause}") from error
        undo.pop_all()
    info = EngineInfo(
        model=card.name,
        backend="vllm",
        device="cpu" if launch.host.build == "cpu" else "cuda",
        precision=launch.quantization or source.dtype,
        capacity=min(capacity, token_rate.streams_in_real_time(rates)),
        details={
            "layout": voice.layout,
            "kv_cache": launch.cache_dtype,
            "head": "speech" if launch.speech_head else "full",
            "decoder": pool.description,
            "token_rate": token_rate.report_rates(rates, advice_for_speed(launch)),
        },
    )
    return SnacLmEngine(info, prompter, source, pool, encoder, card)
