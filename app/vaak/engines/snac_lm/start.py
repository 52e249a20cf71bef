"""Start-up: the decoder, the weights, vLLM, and a warm-up that proves and times them."""

from __future__ import annotations

import asyncio
import logging
from contextlib import AsyncExitStack
from dataclasses import replace

from vaak.cards import Card
from vaak.core import EngineInfo, Voice
from vaak.engines.snac.encoder import ReferenceEncoder
from vaak.engines.snac.model import load_snac
from vaak.engines.snac.start import start_pool, worker_count
from vaak.engines.snac_lm import checkpoint, token_rate, vllm_tokens
from vaak.engines.snac_lm.arguments import Launch
from vaak.engines.snac_lm.engine import SnacLmEngine
from vaak.engines.snac_lm.ids import TOKENS_PER_SECOND
from vaak.engines.snac_lm.prompt import Prompter
from vaak.engines.snac_lm.requirements import advice_for_speed
from vaak.engines.snac_lm.warm_up import explain_failure, warm_up
from vaak.errors import ModelUnavailable
from vaak.settings import usable_cores

log = logging.getLogger(__name__)

# The best published figure for one H100 is 216, whatever the decoder could take.
MOST_STREAMS_A_GPU = 200


async def start_snac_lm(card: Card, launch: Launch, voice: Voice, clones: bool) -> SnacLmEngine:
    settings = launch.settings
    vllm_tokens.check_names(settings)
    tokenizer = await asyncio.to_thread(checkpoint.fetch_tokenizer, card, settings)
    prompter = await asyncio.to_thread(Prompter, tokenizer)
    codec = await asyncio.to_thread(checkpoint.fetch_codec, card, settings)
    snac = await asyncio.to_thread(load_snac, *codec)
    async with AsyncExitStack() as undo:
        # Before the weights, so that a decoder which cannot be built costs no download.
        pool = await asyncio.to_thread(start_pool, snac, settings)
        undo.callback(pool.close)
        weights = await asyncio.to_thread(checkpoint.fetch_weights, card, settings)
        # With room to spare, as the decoder may have been timed while the machine was busy.
        decodable = max(2 * pool.capacity, 8 * worker_count(settings, usable_cores()))
        capacity = min(decodable, MOST_STREAMS_A_GPU * settings.vaak_data_parallel_size)
        streams = settings.vaak_max_streams or capacity
        log.info("Starting vLLM on %s. This can take minutes", card.repository)
        try:
            arguments = launch.engine_arguments(weights, streams)
            source = await vllm_tokens.VllmTokens.start(
                arguments, settings.vaak_stall_seconds, launch.adapters
            )
            undo.push_async_callback(source.aclose)
            adapted = {each.adapter: each for each in card.presets() if each.adapter}
            for each in (voice, *adapted.values()):
                await warm_up(source, prompter, replace(each, layout=voice.layout), card.sampling)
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
        clones=clones,
        styles=card.styles,
        details={
            "layout": str(voice.layout),
            "kv_cache": launch.cache_dtype,
            "head": "speech" if launch.speech_head else "full",
            "decoder": pool.description,
            "token_rate": report_rates(rates, launch),
        },
    )
    return SnacLmEngine(info, prompter, source, pool, ReferenceEncoder(snac), card.sampling)


def report_rates(rates: dict[int, float], launch: Launch) -> str:
    batch = max(rates)
    summary = f"{rates[1]:.0f} a second alone, and {rates[batch]:.0f} each in a batch of {batch}"
    log.info("Tokens: %s", summary)
    if rates[1] < TOKENS_PER_SECOND:
        log.warning(
            "One stream cannot keep real time: it gets %.0f tokens a second, and needs %.0f. %s",
            rates[1],
            TOKENS_PER_SECOND,
            advice_for_speed(launch),
        )
    return summary
