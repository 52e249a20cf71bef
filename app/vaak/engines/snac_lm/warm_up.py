"""Has the model speak once, to prove that it can."""

from __future__ import annotations

from dataclasses import replace

from vaak.engines.snac_lm import budget
from vaak.engines.snac_lm.frames import FrameParser
from vaak.engines.snac_lm.layouts import layouts_like
from vaak.engines.snac_lm.prompt import Prompter
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import TokenSource
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.errors import ModelUnavailable

TEXT = "Hello, and welcome."
_ATTEMPTS = 3  # A sound model also stops at once, now and then.
NONSENSE = "warm-up gave no well-formed audio frames"


async def warm_up(
    source: TokenSource, prompter: Prompter, voice: PresetVoice, card: Sampling
) -> None:
    """Broken FP8 kernels do not crash: they give nonsense. So look at what comes out."""
    sampling = card.limited_to(budget.token_budget(TEXT))

    async def speaks(voice: PresetVoice) -> bool:
        for _ in range(_ATTEMPTS):
            parser, prompt = FrameParser(), prompter.prompt(TEXT, voice)
            async for delta in source.generate(prompt, sampling, None, True, adapter=voice.adapter):
                parser.push(delta)
            if parser.intact > parser.damaged:
                return True
        return False

    if await speaks(voice):
        return
    for layout in layouts_like(voice.layout):
        if layout != voice.layout and await speaks(replace(voice, layout=layout)):
            remedy = f"Set VAAK_LAYOUT={layout}"
            if voice.adapter:
                remedy = f'Give the voice {voice.id} layout = "{layout}"'
            raise ModelUnavailable(
                f"it does not speak in the {voice.layout} layout. {remedy}, in "
                "which it does, and compare them all with `vaak doctor --listen`"
            )
    raise ModelUnavailable(f"{NONSENSE} with {voice.adapter}" if voice.adapter else NONSENSE)
