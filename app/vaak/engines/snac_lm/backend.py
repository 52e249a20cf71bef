"""Svara, Orpheus, Indic-Speak, Veena and their fine-tunes, before they are loaded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vaak.core import Voice
from vaak.engines.backend import Backend, Capabilities, ModelFiles
from vaak.engines.engine import Engine
from vaak.engines.snac_lm import budget, checkpoint
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.embedded.provider import EmbeddedProvider
from vaak.engines.snac_lm.layouts import LAYOUTS, layouts_like
from vaak.engines.snac_lm.remote.provider import RemoteProvider
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import Provider
from vaak.engines.snac_lm.voices import PresetVoice, adapter_of
from vaak.errors import BadInput, ModelUnavailable
from vaak.findings import Finding
from vaak.hub import Hub
from vaak.settings import Settings
from vaak.text.scripts import INDIAN, scripts_of

_V1_CLONES_BADLY = (
    "Svara v1 cloned badly in the only public measurement: 3 of 48 takes were right. "
    "VAAK_MODEL=svara-clone is the checkpoint that its makers clone with."
)


class SnacLmBackend(Backend):
    card: SnacLmCard
    card_type = SnacLmCard
    options_type = Sampling

    def __init__(self, card: SnacLmCard, settings: Settings) -> None:
        _check_layouts(card, settings)
        super().__init__(_with_settings(card, settings), settings)
        layout = card.layout or settings.vaak_layout
        has_svaras_layout = layout != "orpheus" and layout in layouts_like("svara")
        clones = has_svaras_layout if card.clones is None else card.clones
        caveat = _V1_CLONES_BADLY if _may_be_svara_v1(self.card) else ""
        self.capabilities = Capabilities(clones=clones, needs_gpu=True, cloning_caveat=caveat)
        self._is_of_svaras_family = clones or has_svaras_layout
        provider = RemoteProvider if settings.vaak_token_server else EmbeddedProvider
        self._provider = provider(self.card, settings)
        self.files = SnacLmFiles(self.card, settings, self._provider)

    async def start(self, warm_voice: Voice) -> Engine:
        assert isinstance(warm_voice, PresetVoice)
        self.settings.export_library_defaults()
        try:
            return await self._provider.start(warm_voice)
        except ModuleNotFoundError as error:
            raise ModelUnavailable(
                f"{self.card.name} needs {error.name}, which is not installed. In Vaak's folder, "
                f"run pip install '.[{self._provider.extra}]'; or choose VAAK_MODEL=piper."
            ) from error

    async def wait_until_startable(self) -> None:
        await self._provider.wait_until_startable()

    def scripts(self, voice: Voice) -> frozenset[str]:
        """One model speaks every voice, so each can read what any other can."""
        scripts = frozenset().union(
            *(scripts_of(each.language) for each in self.card.voices.values())
        )
        return scripts | INDIAN if self._is_of_svaras_family else scripts

    def segment_limit(self, options: Sampling) -> int:
        context = self.card.context_within(self.settings.vllm_max_model_len)
        return budget.segment_limit(options.over(self.card.sampling), budget.USUAL_PROMPT, context)

    def examine(self) -> Iterator[Finding]:
        return self._provider.examine()


class SnacLmFiles(ModelFiles):
    def __init__(self, card: SnacLmCard, settings: Settings, provider: Provider) -> None:
        self._card = card
        self._settings = settings
        self._provider = provider

    def to_pull(self, voices: Sequence[Voice]) -> Sequence[str]:
        return [self._card.name]

    def pull(self, name: str) -> None:
        self._fetch_small_files()
        self._provider.download()

    def check_access(self, voice: Voice) -> str:
        self._fetch_small_files()
        return f"{self._card.repository} and {self._card.codec} can be read"

    def version(self, voice: Voice) -> str | None:
        sources = filter(None, (self._card.source, adapter_of(voice)))
        return " ".join(filter(None, map(Hub(self._settings).version, sources))) or None

    def _fetch_small_files(self) -> None:
        checkpoint.fetch_tokenizer(self._card, self._settings)
        checkpoint.fetch_codec(self._card, self._settings)


def _with_settings(card: SnacLmCard, settings: Settings) -> SnacLmCard:
    """These settings stand in for keys of the card."""
    keys = {
        "repository": settings.vllm_model,
        "tokenizer": settings.tokenizer_model,
        "codec": settings.snac_model,
        "layout": settings.vaak_layout,
    }
    changes: dict[str, str | None] = {key: value for key, value in keys.items() if value}
    if settings.vllm_model not in (None, card.repository):
        changes["revision"] = None
    return card.model_copy(update=changes)


def _may_be_svara_v1(card: SnacLmCard) -> bool:
    """VLLM_MODEL may name a copy of v1 in a folder, which nothing tells from other weights."""
    stands_in = card.name == "svara" and "voiceclone" not in card.repository
    return stands_in or "svara-tts-v1" in card.repository


def _check_layouts(card: SnacLmCard, settings: Settings) -> None:
    if settings.vaak_layout and settings.vaak_layout not in LAYOUTS:
        raise BadInput(f"VAAK_LAYOUT: choose {', '.join(LAYOUTS)}.", param="VAAK_LAYOUT")
    if card.layout and settings.vaak_layout not in (None, *layouts_like(card.layout)):
        raise BadInput(
            f"VAAK_LAYOUT: {card.name} lacks the tokens of the {settings.vaak_layout} layout. "
            f"Unset it, or choose {', '.join(layouts_like(card.layout))}.",
            param="VAAK_LAYOUT",
        )
    if not (card.layout or settings.vaak_layout):
        raise _unstated_layout(card, "layout", card.repository)
    for key, voice in card.voices.items():
        if voice.adapter and not voice.layout:
            raise _unstated_layout(card, f"voices.{key}.layout", "its adapter")


def _unstated_layout(card: SnacLmCard, key: str, weights: str) -> BadInput:
    """No default is safe: in the wrong layout a model still speaks, but not the right words."""
    return BadInput(
        f"The card {card.name}: {key}: state the prompt layout in which {weights} was trained, "
        f"one of {', '.join(LAYOUTS)}. If the card is like svara, and spoke well in an earlier "
        'version of Vaak, add layout = "notebook".',
        param="layout",
    )
