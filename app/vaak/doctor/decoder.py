"""The two questions that only a SNAC model's real weights can answer."""

from __future__ import annotations

import asyncio
from typing import Literal, cast

import numpy as np
import torch

from vaak.core import Sampling, Voice
from vaak.doctor.checks import TROUBLESHOOTING, Finding
from vaak.doctor.listen import Audition, audition, sentences_for
from vaak.engines.snac.model import load_snac
from vaak.engines.snac.start import LOWEST_SNR, snr
from vaak.engines.snac.stock import stock_decode_seeded
from vaak.engines.snac_lm.checkpoint import fetch_checkpoint, fetch_codec
from vaak.engines.snac_lm.engine import SnacLmEngine
from vaak.engines.snac_lm.frames import FrameParser
from vaak.engines.snac_lm.prompt import Prompter
from vaak.studio import Studio

EXACT = 1e-4


def _other(studio: Studio) -> Literal["svara", "orpheus"]:
    return "orpheus" if studio.card.layout == "svara" else "svara"


async def other_layout(studio: Studio, voice: Voice) -> Audition:
    engine = cast(SnacLmEngine, studio.engine)
    tokenizer = fetch_checkpoint(studio.card, studio.settings).tokenizer
    usual, engine.prompter = engine.prompter, Prompter(tokenizer, _other(studio))
    try:
        return await audition(studio, voice, f"{voice.id}, {_other(studio)} layout")
    finally:
        engine.prompter = usual


def compare_layouts(studio: Studio, usual: Audition, other: Audition) -> Finding:
    subject = f"Layouts for {usual.label}"
    detail = f"{studio.card.layout}: {usual.summary()}. {_other(studio)}: {other.summary()}"
    if usual.wrong_share - other.wrong_share < 0.5:
        return Finding(subject, detail)
    remedy = f'Copy the model\'s card, set layout = "{_other(studio)}", and name it in VAAK_MODEL.'
    return Finding(subject, detail, "note", remedy)


async def compare_decoders(studio: Studio, voice: Voice) -> Finding:
    engine, parser, frames = cast(SnacLmEngine, studio.engine), FrameParser(), []
    prompt = engine.prompter.prompt(sentences_for(voice)[0], voice)
    sampling = Sampling(max_tokens=7 * 36).over(studio.card.sampling)
    async for delta in engine.source.generate(prompt, sampling, None, opening=True):
        frames += parser.push(delta)
    if not frames:
        return Finding(
            "Decoder", "the model gave no frames to compare on", "problem", TROUBLESHOOTING
        )
    snac, decoder = load_snac(*fetch_codec(studio.card, studio.settings)), engine.pool.decoder
    stock = await asyncio.to_thread(stock_decode_seeded, snac, frames, 0)
    ours = await asyncio.to_thread(decoder.decode, frames, 0)
    error, ratio = float(np.abs(ours - stock).max()), snr(stock, ours)
    detail = (
        f"streamed against stock, {len(frames)} frames: {error:.1e} at most, {ratio:.0f} dB SNR"
    )
    if error <= EXACT if decoder.dtype == torch.float32 else ratio >= LOWEST_SNR - 3:
        return Finding("Decoder", detail)
    return Finding("Decoder", detail, "problem", "Set SNAC_DTYPE=float32 and SNAC_COMPILE=false.")
