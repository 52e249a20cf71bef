"""Svara, Orpheus and their fine-tunes, before they are loaded."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from vaak.cards import Card
from vaak.core import Engine, Reference, Sampling, Voice
from vaak.engines.backend import Backend
from vaak.engines.snac_lm import budget, checkpoint
from vaak.engines.snac_lm.embedded.provider import EmbeddedProvider
from vaak.engines.snac_lm.layouts import LAYOUTS
from vaak.engines.snac_lm.remote.provider import RemoteProvider
from vaak.errors import BadInput, ModelUnavailable
from vaak.findings import Finding
from vaak.hub import Hub
from vaak.settings import Settings
from vaak.text.scripts import INDIAN, scripts_of


class SnacLmBackend(Backend):
    needs_gpu = True
    own_keys = ("adapter",)

    def __init__(self, card: Card, settings: Settings) -> None:
        self._layout = card.layout or settings.vaak_layout
        if self._layout is None:
            raise _unstated_layout(card, "layout", card.repository)
        for key, voice in card.voices.items():
            if voice.adapter and not voice.layout:
                raise _unstated_layout(card, f"voices.{key}.layout", "its adapter")
        sources = {
            "repository": settings.vllm_model,
            "tokenizer": settings.tokenizer_model,
            "codec": settings.snac_model,
        }
        overrides: dict[str, str | None] = {key: each for key, each in sources.items() if each}
        if settings.vllm_model not in (None, card.repository):
            overrides["revision"] = None
        super().__init__(card.model_copy(update=overrides), settings)
        self.clones = self._layout != "orpheus" if card.clones is None else card.clones
        provider = RemoteProvider if settings.vaak_token_server else EmbeddedProvider
        self._provider = provider(self.card, settings)

    async def start(self, warm_voice: Voice) -> Engine:
        self.settings.export_library_defaults()
        with self._needing_extra():
            return await self._provider.start(warm_voice, self.clones)

    async def wait_until_startable(self) -> None:
        await self._provider.wait_until_startable()

    def outage(self) -> str | None:
        return self._provider.outage()

    def presets(self) -> list[Voice]:
        layout = self.settings.vaak_layout or self._layout
        return [replace(voice, layout=voice.layout or layout) for voice in self.card.presets()]

    def scripts(self, voice: Voice) -> frozenset[str]:
        """One model speaks every voice, so each can read what any other can."""
        scripts = frozenset().union(
            *(scripts_of(each.language) for each in self.card.voices.values())
        )
        is_of_svaras_family = self.clones or self._layout != "orpheus"
        return scripts | INDIAN if is_of_svaras_family else scripts

    def segment_limit(self, sampling: Sampling) -> int:
        context = self.settings.vllm_max_model_len
        return budget.segment_limit(sampling.over(self.card.sampling), budget.USUAL_PROMPT, context)

    def downloads(self, voices: Sequence[Voice]) -> Sequence[str]:
        return [self.card.name]

    def download(self, name: str) -> None:
        self._fetch_small_files()
        self._provider.download()

    def check_access(self, voice: Voice) -> str:
        self._fetch_small_files()
        return f"{self.card.repository} and {self.card.codec} can be read"

    def weights_version(self, voice: Voice) -> str | None:
        sources = filter(None, (self.card.source, voice.adapter))
        return " ".join(filter(None, map(Hub(self.settings).version, sources))) or None

    def _fetch_small_files(self) -> None:
        checkpoint.fetch_tokenizer(self.card, self.settings)
        checkpoint.fetch_codec(self.card, self.settings)

    def examine(self) -> Iterator[Finding]:
        return self._provider.examine()

    async def encode_reference(self, reference: Reference) -> Reference:
        with self._needing_extra():
            from vaak.engines.snac.encoder import ReferenceEncoder
            from vaak.engines.snac.model import load_snac

        files = await asyncio.to_thread(checkpoint.fetch_codec, self.card, self.settings)
        with closing(ReferenceEncoder(await asyncio.to_thread(load_snac, *files))) as encoder:
            return await encoder.encode(reference)

    @contextmanager
    def _needing_extra(self) -> Iterator[None]:
        try:
            yield
        except ModuleNotFoundError as error:
            raise ModelUnavailable(
                f"{self.card.name} needs {error.name}, which is not installed. In Vaak's folder, "
                f"run pip install '.[{self._provider.extra}]'; or choose VAAK_MODEL=piper."
            ) from error


def _unstated_layout(card: Card, key: str, weights: str) -> BadInput:
    """No default is safe: in the wrong layout a model still speaks, but not the right words."""
    return BadInput(
        f"The card {card.name}: {key}: state the prompt layout in which {weights} was trained, "
        f"one of {', '.join(LAYOUTS)}. If the card is like svara, and spoke well in an earlier "
        'version of Vaak, add layout = "notebook".',
        param="layout",
    )
