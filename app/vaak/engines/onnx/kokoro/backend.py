"""Kokoro, before it is loaded. What is slow to import waits until it is needed."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from vaak.cards import RepositoryCard, read_card
from vaak.core import Utterance, Voice
from vaak.engines.backend import Capabilities, ShownPhonemes
from vaak.engines.blocking.backend import BlockingBackend
from vaak.text.languages import languages
from vaak.text.scripts import sounded_scripts

if TYPE_CHECKING:
    from vaak.engines.onnx.kokoro.files import KokoroFiles
    from vaak.engines.onnx.kokoro.front_end import KokoroFrontEnd
    from vaak.engines.onnx.kokoro.model import Kokoro


class KokoroBackend(BlockingBackend):
    card_type = RepositoryCard
    capabilities = Capabilities(
        takes_pitch=True,
        takes_phonemes=True,
        reads_romanised=False,
        is_deterministic=True,
        is_slow_to_start=True,
        blends=True,
        other_voices="Blends work too, as in af_bella(2)+af_sky(1).",
    )
    runtime = "onnxruntime"

    @cached_property
    def files(self) -> KokoroFiles:
        from vaak.engines.onnx.kokoro.files import KokoroFiles

        return KokoroFiles(self.card, self.settings)

    @cached_property
    def _front_end(self) -> KokoroFrontEnd:
        from vaak.engines.onnx.kokoro.front_end import KokoroFrontEnd

        return KokoroFrontEnd(self.files, self.settings.vaak_stall_seconds)

    def open_model(self) -> Kokoro:
        from vaak.engines.onnx.kokoro.model import Kokoro

        return Kokoro(self.files, self._front_end, self.settings.vaak_cache_dir)

    def presets(self) -> list[Voice]:
        """Our card's Hindi speakers are lent to any language that has a phonology and no voice."""
        listed = super().presets()
        spoken = {voice.language for voice in listed}
        unspoken = [e for e in languages().values() if e.phonology and e.code not in spoken]
        if not unspoken or self.card.voices != RepositoryCard.of(read_card("kokoro")).voices:
            return listed
        return listed + [
            replace(
                voice,
                id=f"{language.code}_{voice.gender}",
                name=voice.name.replace("Hindi", language.name),
                language=language.code,
                borrowed_from="hi",
            )
            for language in unspoken
            for voice in listed
            if voice.id in ("hi_female", "hi_male")
        ]

    def find_voice(self, name: str) -> Voice | None:
        return self.files.find_voice(name)

    def scripts(self, voice: Voice) -> frozenset[str]:
        """A voice can be told how to say any word, and so says one in any Indian script."""
        return super().scripts(voice) | sounded_scripts()

    def phonemes(self, utterance: Utterance) -> ShownPhonemes:
        return self._front_end.shown(utterance)
