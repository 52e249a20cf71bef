"""Start-up: the files, the decoder, vLLM, and one sentence to prove them."""

from __future__ import annotations

import asyncio
import logging
from contextlib import AsyncExitStack

from vaak.cards import Card
from vaak.core import EngineInfo, Sampling, Voice
from vaak.engines.snac.encoder import ReferenceEncoder
from vaak.engines.snac.model import load_snac
from vaak.engines.snac.start import start_pool
from vaak.engines.snac_lm import budget, vllm_tokens
from vaak.engines.snac_lm.arguments import FP8_OFF, engine_arguments
from vaak.engines.snac_lm.checkpoint import fetch_checkpoint
from vaak.engines.snac_lm.engine import SnacLmEngine, TokenSource
from vaak.engines.snac_lm.frames import FrameParser
from vaak.engines.snac_lm.prompt import Prompter
from vaak.errors import ModelUnavailable
from vaak.settings import Settings

log = logging.getLogger(__name__)

WARM_UP = "Hello, and welcome."
# The best published figure for one H100 is 216, whatever the decoder could take.
MOST_STREAMS_A_GPU = 200


async def start_snac_lm(card: Card, settings: Settings, voice: Voice) -> SnacLmEngine:
    assert card.layout
    vllm_tokens.check_names(settings)
    gpu = vllm_tokens.find_gpu()
    checkpoint = await asyncio.to_thread(fetch_checkpoint, card, settings)
    prompter = await asyncio.to_thread(Prompter, checkpoint.tokenizer, card.layout)
    snac = await asyncio.to_thread(load_snac, *checkpoint.codec)
    async with AsyncExitStack() as undo:
        pool = await asyncio.to_thread(start_pool, snac, settings)
        undo.callback(pool.close)
        capacity = min(pool.capacity, MOST_STREAMS_A_GPU * settings.vaak_data_parallel_size)
        arguments = engine_arguments(
            settings, checkpoint, gpu, settings.vaak_max_streams or capacity
        )
        log.info("Starting vLLM on %s. This can take minutes", card.repository)
        try:
            source = await vllm_tokens.VllmTokens.start(arguments, settings.vaak_stall_seconds)
            undo.push_async_callback(source.aclose)
            await warm_up(source, prompter.prompt(WARM_UP, voice), card.sampling)
        except Exception as error:
            cause = str(error).rstrip(".")
            raise ModelUnavailable(f"{card.repository} cannot run: {cause}. {FP8_OFF}") from error
        undo.pop_all()
    info = EngineInfo(
        model=card.name,
        backend="vllm",
        device="cuda" if gpu else "cpu",
        precision=arguments["quantization"] or source.dtype,
        capacity=capacity,
        clones=card.clones,
        styles=card.styles,
        details={
            "kv_cache": arguments["kv_cache_dtype"],
            "head": "speech" if "hf_overrides" in arguments else "full",
            "decoder": pool.description,
        },
    )
    return SnacLmEngine(info, prompter, source, pool, ReferenceEncoder(snac), card.sampling)


async def warm_up(source: TokenSource, prompt: list[int], defaults: Sampling) -> None:
    """Broken FP8 kernels do not crash: they give nonsense. So look at what comes out."""
    sampling = Sampling(max_tokens=budget.token_budget(WARM_UP)).over(defaults)
    for _ in range(3):  # A sound model also stops at once, now and then.
        parser = FrameParser()
        async for delta in source.generate(prompt, sampling, None, opening=True):
            parser.push(delta)
        if parser.whole > parser.damaged:
            return
    raise ModelUnavailable("warm-up gave no well-formed audio frames")
