"""The keys that a card of this engine has beyond every card's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from vaak.cards import (
    CardVoice,
    Origin,
    RepositoryCard,
    Revision,
    Source,
    Table,
    Tag,
    check_revision,
    has_own_weights,
)
from vaak.core import Voice
from vaak.engines.snac_lm.layouts import LAYOUTS
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.voices import PresetVoice


def _known(layout: str) -> str:
    if layout not in LAYOUTS:
        raise ValueError(f"choose {', '.join(LAYOUTS)}")
    return layout


Layout = Annotated[str, AfterValidator(_known)]


class SnacLmCardVoice(CardVoice):
    adapter: Source | None = None
    layout: Layout | None = None
    revision: Revision | None = None

    @model_validator(mode="after")
    def _has_what_its_keys_describe(self) -> Self:
        if self.layout and not self.adapter:
            raise ValueError("layout: a voice has its own only if it has an adapter")
        check_revision(self.revision, self.adapter, "adapter")
        return self


class SnacLmCard(RepositoryCard):
    tokenizer: Source | None = None
    codec: Source = Field("hubertsiuzdak/snac_24khz", validate_default=True)
    layout: Layout | None = None
    clones: bool | None = None
    context_length: int | None = Field(None, ge=512)
    style_prompts: Mapping[Tag, Annotated[str, Field(min_length=1)]] = {}
    sampling: Sampling = Sampling()
    voices: Mapping[str, SnacLmCardVoice] = Field(min_length=1)

    @classmethod
    def filled_in(cls, table: Table, like: Table) -> Table:
        """A layout belongs to the weights that were trained in it, so no others inherit it."""
        written = dict(table)
        if unstated := _adapters_with_no_layout(table):
            stated = {key: each | {"layout": table.get("layout")} for key, each in unstated.items()}
            written["voices"] = table["voices"] | stated
        if has_own_weights(table, like):
            like = {key: value for key, value in like.items() if key != "layout"}
        elif unstated:
            written.pop("layout", None)  # It describes the adapters, which are all that it adds.
        return super().filled_in(written, like)

    def style_prompt(self, style: str | None) -> str | None:
        """The model's own words for a style, if it has that style."""
        return self.style_prompts.get(style, style) if style and style in self.styles else None

    def context_within(self, available: int) -> int:
        """A model may have been trained on less than its config or its server allows."""
        return min(available, self.context_length or available)

    def presets(self) -> list[Voice]:
        return [self._with_its_prompt(voice) for voice in super().presets()]

    def _with_its_prompt(self, voice: Voice) -> PresetVoice:
        listed = self.voices[voice.id]
        layout = listed.layout or self.layout
        assert layout, "the backend refuses a card that states none"
        adapter = listed.adapter and self.pinned(listed.adapter, listed.revision)
        return PresetVoice(**vars(voice), layout=layout, adapter=adapter)

    def origin_of(self, voice: Voice) -> Origin:
        adapter = self.voices[voice.id].adapter if voice.id in self.voices else None
        return Origin(adapter or self.repository, voice.speaker)


def _adapters_with_no_layout(table: Table) -> dict[str, Table]:
    voices = table.get("voices")
    return {
        key: voice
        for key, voice in (voices.items() if isinstance(voices, dict) else ())
        if isinstance(voice, dict) and "adapter" in voice and "layout" not in voice
    }
