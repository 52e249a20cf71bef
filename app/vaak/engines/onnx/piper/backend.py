"""Piper, before it is loaded. What is slow to import waits until it is needed."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vaak.cards import RepositoryCard
from vaak.core import Utterance, Voice
from vaak.engines.backend import Capabilities, ShownPhonemes
from vaak.engines.blocking.backend import BlockingBackend
from vaak.engines.blocking.model import BlockingModel
from vaak.text.scripts import sounded_scripts

if TYPE_CHECKING:
    from vaak.engines.onnx.piper.files import PiperFiles
    from vaak.engines.onnx.piper.front_end import PiperFrontEnd


class PiperBackend(BlockingBackend):
    card_type = RepositoryCard
    capabilities = Capabilities(
        takes_phonemes=True,
        reads_romanised=False,
        other_voices="Piper's whole catalogue works by name too.",
    )
    runtime = "onnxruntime"

    @cached_property
    def files(self) -> PiperFiles:
        from vaak.engines.onnx.piper.files import PiperFiles

        return PiperFiles(self.card.source, self.settings)

    @cached_property
    def _front_end(self) -> PiperFrontEnd:
        from vaak.engines.onnx.piper.front_end import PiperFrontEnd

        return PiperFrontEnd(self.files, self.settings.vaak_stall_seconds)

    def open_model(self) -> BlockingModel:
        from vaak.engines.onnx.piper.model import Piper

        return Piper(self.files, self._front_end, self.settings.vaak_cache_dir)

    def find_voice(self, name: str) -> Voice | None:
        return self.files.find_voice(name)

    def scripts(self, voice: Voice) -> frozenset[str]:
        """A voice can be told how to say any word, and so says one in any Indian script."""
        return super().scripts(voice) | sounded_scripts()

    def phonemes(self, utterance: Utterance) -> ShownPhonemes:
        return self._front_end.shown(utterance)
