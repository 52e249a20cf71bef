"""What an engine needs besides its tokens: the prompter, the decoder and the encoder."""

from __future__ import annotations

import asyncio

from vaak.engines.snac.encoder import ReferenceEncoder
from vaak.engines.snac.model import load_snac
from vaak.engines.snac.pool import DecodePool
from vaak.engines.snac.start import start_pool, worker_count
from vaak.engines.snac_lm import checkpoint
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.prompt import Prompter
from vaak.settings import Settings, usable_cores

# The best published figure for one H100 is 216, whatever the decoder could take.
MOST_STREAMS_A_GPU = 200


async def load_prompter(card: SnacLmCard, settings: Settings) -> Prompter:
    tokenizer = await asyncio.to_thread(checkpoint.fetch_tokenizer, card, settings)
    prompter = await asyncio.to_thread(Prompter, tokenizer)
    for voice in card.presets():
        prompter.prompt("", voice)  # Another model's tokenizer is refused before a long download.
    return prompter


async def start_codec(card: SnacLmCard, settings: Settings) -> tuple[DecodePool, ReferenceEncoder]:
    files = await asyncio.to_thread(checkpoint.fetch_codec, card, settings)
    snac = await asyncio.to_thread(load_snac, *files)
    return await asyncio.to_thread(start_pool, snac, settings), ReferenceEncoder(snac)


def most_streams(pool: DecodePool, settings: Settings) -> int:
    """With room to spare, as the decoder may have been timed while the machine was busy."""
    decodable = max(2 * pool.capacity, 8 * worker_count(settings, usable_cores()))
    return min(decodable, MOST_STREAMS_A_GPU * settings.vaak_data_parallel_size)
