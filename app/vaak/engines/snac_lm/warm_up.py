"""Has the model speak once, and explains a start that fails."""

from __future__ import annotations

import re
from dataclasses import replace

from vaak.core import Sampling, Voice
from vaak.engines.snac_lm import budget
from vaak.engines.snac_lm.arguments import Launch
from vaak.engines.snac_lm.engine import TokenSource
from vaak.engines.snac_lm.frames import FrameParser
from vaak.engines.snac_lm.layouts import LAYOUTS
from vaak.engines.snac_lm.prompt import Prompter
from vaak.errors import ModelUnavailable

TEXT = "Hello, and welcome."
_ATTEMPTS = 3  # A sound model also stops at once, now and then.
_NONSENSE = "warm-up gave no well-formed audio frames"

_OUT_OF_MEMORY = re.compile(r"out of memory|free memory|cache memory|cache blocks", re.IGNORECASE)
# vLLM passes on only that its engine core failed, and a kernel is one cause of that.
_MAY_BE_FP8 = re.compile(rf"{_NONSENSE}|fp8|quantiz|kernel|engine ?core", re.IGNORECASE)


async def warm_up(source: TokenSource, prompter: Prompter, voice: Voice, card: Sampling) -> None:
    """Broken FP8 kernels do not crash: they give nonsense. So look at what comes out."""
    sampling = Sampling(max_tokens=budget.token_budget(TEXT)).over(card)

    async def speaks(voice: Voice) -> bool:
        for _ in range(_ATTEMPTS):
            parser, prompt = FrameParser(), prompter.prompt(TEXT, voice)
            async for delta in source.generate(prompt, sampling, None, True, adapter=voice.adapter):
                parser.push(delta)
            if parser.intact > parser.damaged:
                return True
        return False

    if await speaks(voice):
        return
    for layout in LAYOUTS:
        if layout != voice.layout and await speaks(replace(voice, layout=layout)):
            raise ModelUnavailable(
                f"it does not speak in the {voice.layout} layout. Set VAAK_LAYOUT={layout}, in "
                "which it does, and compare them all with `vaak doctor --listen`"
            )
    raise ModelUnavailable(f"{_NONSENSE} with {voice.adapter}" if voice.adapter else _NONSENSE)


def explain_failure(error: Exception, launch: Launch) -> str:
    cause = f"{str(error).rstrip('.')}."
    if _OUT_OF_MEMORY.search(cause):
        return f"{cause} Free some of the GPU's memory, or lower VLLM_MAX_MODEL_LEN."
    switches = []
    if "fp8" in (launch.quantization or "") and not launch.prequantized:
        switches.append("VLLM_QUANTIZATION=none")
    if launch.cache_dtype != "auto":
        switches.append("VLLM_KV_CACHE_DTYPE=auto")
    if switches and _MAY_BE_FP8.search(cause):
        return f"{cause} FP8 may be the cause: to turn it off, set {' and '.join(switches)}."
    return cause
