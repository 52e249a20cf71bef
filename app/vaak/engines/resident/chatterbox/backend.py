"""Chatterbox's files and options, before it is loaded."""

from __future__ import annotations

from pathlib import Path

import regex
from pydantic import Field

from vaak.core import Utterance
from vaak.engines.backend import Capabilities
from vaak.engines.resident.backend import ResidentBackend, ResidentFiles
from vaak.engines.resident.messages import Job
from vaak.options import EngineOptions

_DEVANAGARI = regex.compile(r"\p{Script=Devanagari}")


class ChatterboxOptions(EngineOptions):
    """The names and defaults are those of the package's `generate`."""

    exaggeration: float = Field(0.5, ge=0, le=2)
    cfg_weight: float = Field(0.5, ge=0, le=1)
    temperature: float = Field(0.8, ge=0.05, le=2)  # The package divides by it.
    top_p: float = Field(1.0, ge=0, le=1)
    min_p: float = Field(0.05, ge=0, le=1)
    repetition_penalty: float = Field(2.0, ge=1, le=2)


class ChatterboxFiles(ResidentFiles):
    small_file = "grapheme_mtl_merged_expanded_v1.json"
    large_file = "t3_mtl23ls_v2.safetensors"

    def weights(self) -> Path:
        """The repository holds several other models too."""
        names = (self.small_file, self.large_file, "s3gen.pt", "ve.pt", "conds.pt")
        return self.hub.files(self.source, *names)[0].parent


class ChatterboxBackend(ResidentBackend):
    recipe = Path(__file__).parent
    files_type = ChatterboxFiles
    options_type = ChatterboxOptions
    capabilities = Capabilities(
        clones=True, reads_romanised=False, is_slow_to_start=True, needs_gpu=True
    )

    def job(self, text: str, utterance: Utterance) -> Job:
        """The language is the text's, because a cloned voice speaks both."""
        language = "hi" if _DEVANAGARI.search(text) else "en"
        settings = utterance.options.model_dump() | {"language_id": language}
        reference = utterance.voice.reference
        recording = reference.samples.tobytes() if reference else None
        return Job(text, utterance.seed, settings, recording)
