"""Times the model, alone and in batches, to find how many streams it keeps in real time."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Mapping

from vaak.engines.snac.start import sample_frames
from vaak.engines.snac_lm import ids
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import TokenSource

log = logging.getLogger(__name__)

# A tenth to spare, for the prompts of new segments.
NEEDED_RATE = 1.1 * ids.TOKENS_PER_SECOND
_TIMED_TOKENS = 70
# A typical segment, half spoken. Reading each stream's own context is most of what a batch costs.
_CONTEXT_TOKENS = 600
_BATCH_GROWTH = 4


async def measure_rates(source: TokenSource, sampling: Sampling, most: int) -> dict[int, float]:
    """Tokens a second for each stream, by batch size. Batches grow to `most`, or until too slow."""
    rates = {1: await _rate(source, sampling, 1)}
    batch, most = 1, max(2, most)
    while batch < most:
        batch = min(most, batch * _BATCH_GROWTH)
        rates[batch] = await _rate(source, sampling, batch)
        if rates[batch] < NEEDED_RATE:
            break
    return rates


def streams_in_real_time(rates: Mapping[int, float]) -> int:
    """Between two batch sizes, the time of a step is taken to grow in a straight line."""
    *smaller, largest = sorted(rates)
    if rates[largest] >= NEEDED_RATE:
        return largest
    enough = smaller[-1]
    if rates[enough] < NEEDED_RATE:
        return 1
    step, slow_step = 1 / rates[enough], 1 / rates[largest]
    share = (1 / NEEDED_RATE - step) / (slow_step - step)
    return enough + int(share * (largest - enough))


def report_rates(rates: Mapping[int, float], advice_for_speed: str) -> str:
    batch = max(rates)
    summary = f"{rates[1]:.0f} a second alone, and {rates[batch]:.0f} each in a batch of {batch}"
    log.info("Tokens: %s", summary)
    if rates[1] < ids.TOKENS_PER_SECOND:
        log.warning(
            "One stream cannot keep real time: it gets %.0f tokens a second, and needs %.0f. %s",
            rates[1],
            ids.TOKENS_PER_SECOND,
            advice_for_speed,
        )
    return summary


async def _rate(source: TokenSource, sampling: Sampling, batch: int) -> float:
    frames = (min(_CONTEXT_TOKENS, source.context_length - _TIMED_TOKENS) - 1) // ids.FRAME_TOKENS
    prompts = [
        [ids.START_OF_SPEECH, *frame_tokens(sample_frames(frames, seed))] for seed in range(batch)
    ]

    async def generate(prompt: list[int], tokens: int) -> None:
        limited = sampling.limited_to(tokens)
        async for _ in source.generate(prompt, limited, None, urgent=True, stops=()):
            pass

    async def seconds_for(tokens: int) -> float:
        started = time.perf_counter()
        async with asyncio.TaskGroup() as group:
            for prompt in prompts:
                group.create_task(generate(prompt, tokens))
        return time.perf_counter() - started

    try:
        # Puts the prompts in the prefix cache, and has kernels compiled for this batch size.
        await seconds_for(2)
        return _TIMED_TOKENS / await seconds_for(_TIMED_TOKENS)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
