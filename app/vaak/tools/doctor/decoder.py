"""Compares the streamed decode of what the model really says with the stock decode."""

from __future__ import annotations

import asyncio

import numpy as np
import torch

from vaak.engines.snac.model import load_snac
from vaak.engines.snac.start import LOWEST_SNR, snr
from vaak.engines.snac.stock import stock_decode_seeded
from vaak.engines.snac_lm.checkpoint import fetch_codec
from vaak.engines.snac_lm.engine import SnacLmEngine
from vaak.engines.snac_lm.frames import FrameParser
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.findings import Finding
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tools.doctor.checks import TROUBLESHOOTING
from vaak.tools.doctor.listen import texts_for

EXACT = 1e-4


async def compare_decoders(synthesizer: Synthesizer, voice: PresetVoice) -> Finding:
    parser, frames = FrameParser(), []
    async with synthesizer.registry.model_of(voice).in_use() as engine:
        assert isinstance(engine, SnacLmEngine)
        prompt = engine.prompter.prompt(texts_for(voice)[0], voice)
        sampling = engine.card.sampling.limited_to(7 * 36)
        deltas = engine.source.generate(prompt, sampling, None, True, adapter=voice.adapter)
        async for delta in deltas:
            frames += parser.push(delta)
    if not frames:
        return Finding(
            "Decoder", "the model gave no frames to compare on", "problem", TROUBLESHOOTING
        )
    snac = load_snac(*fetch_codec(engine.card, synthesizer.settings))
    decoder = engine.pool.decoder
    stock = await asyncio.to_thread(stock_decode_seeded, snac, frames, 0)
    ours = await asyncio.to_thread(decoder.decode, frames, 0)
    error, ratio = float(np.abs(ours - stock).max()), snr(stock, ours)
    detail = (
        f"streamed against stock, {len(frames)} frames: {error:.1e} at most, {ratio:.0f} dB SNR"
    )
    if error <= EXACT if decoder.dtype == torch.float32 else ratio >= LOWEST_SNR - 3:
        return Finding("Decoder", detail)
    return Finding("Decoder", detail, "problem", "Set SNAC_DTYPE=float32 and SNAC_COMPILE=false.")
