"""VoxCPM2's card, files and options, before it is loaded."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from vaak.cards import CardVoice, RepositoryCard
from vaak.core import Utterance, Voice
from vaak.engines.backend import Capabilities
from vaak.engines.resident.backend import ResidentBackend, ResidentFiles
from vaak.engines.resident.messages import Job
from vaak.engines.resident.text import without_brackets
from vaak.options import EngineOptions

# What a described voice says first, to be cloned from. Other words would make other voices.
_SAMPLES = {
    "en": "Good morning, and thank you for calling. The weather is fine, so we shall walk to town.",
    "hi": "नमस्ते, आपका स्वागत है। आज मौसम बहुत अच्छा है, इसलिए सब लोग बाज़ार जा रहे हैं।",
}
# No reference says more than this, and more could overflow the model's context.
_LONGEST_TRANSCRIPT = 1000


def _in_plain_words(description: str) -> str:
    """A bracket would end it early, and the rest would be spoken."""
    plain = " ".join(without_brackets(description).split())
    if not any(map(str.isalpha, plain)):
        raise ValueError("describe the voice in words, such as 'An old man, slow and warm'")
    return plain


Description = Annotated[str, Field(max_length=300), AfterValidator(_in_plain_words)]


class VoxCpmVoice(CardVoice):
    description: Description


class VoxCpmCard(RepositoryCard):
    voices: Mapping[str, VoxCpmVoice] = Field(min_length=1)


class VoxCpmOptions(EngineOptions):
    """The names and defaults are the package's, and so are the ranges, but for the fewest steps."""

    cfg_value: float = Field(2.0, ge=0.1, le=10)
    # Its solver skips the first step, so with only one it would give back its own noise.
    inference_timesteps: int = Field(10, ge=2, le=100)
    description: Description | None = None


class VoxCpmFiles(ResidentFiles):
    small_file = "config.json"
    large_file = "model.safetensors"

    def weights(self) -> Path:
        return self.hub.folder(self.source, ("*.json", "*.safetensors", "audiovae.pth"))


class VoxCpmBackend(ResidentBackend):
    card: VoxCpmCard
    recipe = Path(__file__).parent
    card_type = VoxCpmCard
    files_type = VoxCpmFiles
    options_type = VoxCpmOptions
    capabilities = Capabilities(needs_gpu=True, clones=True, reads_romanised=False)

    def job(self, text: str, utterance: Utterance) -> Job:
        voice, description = utterance.voice, utterance.options.description
        generation = utterance.options.model_dump(exclude={"description"})
        settings: dict[str, Any] = {"generation": generation}
        if voice.reference is None:
            return Job(
                text, utterance.seed, settings | {"design": self._design(voice, description)}
            )
        transcript = voice.reference.transcript or ""
        if description:  # The model takes a description or a transcript, and not both.
            text = f"({description}){text}"
        elif len(transcript) <= _LONGEST_TRANSCRIPT:
            settings["transcript"] = without_brackets(transcript)
        return Job(text, utterance.seed, settings, voice.reference.samples.tobytes())

    def _design(self, preset: Voice, description: str | None) -> dict[str, str | None]:
        """Only a card's voices are kept on the disk, so that no caller can fill it."""
        sample = _SAMPLES.get(preset.language, _SAMPLES["en"])
        if description:
            return {"text": f"({description}){sample}", "folder": None}
        text = f"({self.card.voices[preset.id].description}){sample}"
        name = hashlib.sha256(f"{self.card.repository}\n{text}".encode()).hexdigest()[:32]
        folder = self.settings.vaak_cache_dir.absolute() / "designed-voices" / name
        return {"text": text, "folder": str(folder)}
