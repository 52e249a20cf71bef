"""All that can be known of a model, or done with it, without loading it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vaak.cards import Card
from vaak.core import Utterance, Voice
from vaak.engines.engine import Engine
from vaak.findings import Finding
from vaak.options import EngineOptions
from vaak.settings import Settings
from vaak.text.scripts import scripts_of

LONGEST_SEGMENT = 1000


@dataclass(frozen=True)
class Capabilities:
    """What the rest of Vaak may ask of an engine.

    Attributes:
        clones: It speaks voices that have a `reference`.
        takes_pitch: It obeys `Utterance.pitch`.
        takes_phonemes: It obeys the `phonemes` of an utterance's words.
        reads_romanised: Its Indian voices need no help with their language in Latin letters.
        is_deterministic: Every take of a text is the same, so the cache may always be used.
        is_slow_to_start: It may make a whole sentence before any is heard, so a clause goes first.
        blends: Its voices can be mixed, which the playground then offers.
        chooses_own_voice: It is told of no voice, so a name such as "onyx" changes nothing.
        needs_gpu: The doctor need not say what a GPU would add.
        other_voices: A sentence on the voices beyond its card's, for one who names an unknown one.
        cloning_caveat: A warning for the log, the first time that it clones.
    """

    clones: bool = False
    takes_pitch: bool = False
    takes_phonemes: bool = False
    reads_romanised: bool = True
    is_deterministic: bool = False
    is_slow_to_start: bool = False
    blends: bool = False
    chooses_own_voice: bool = False
    needs_gpu: bool = False
    other_voices: str = ""
    cloning_caveat: str = ""


@dataclass(frozen=True)
class ShownPhonemes:
    """An utterance's phonemes, for a person to read and correct.

    Attributes:
        whole: As the voice gets them.
        by_word: In IPA, by the index of each word that has any, if it `wants_word_times`.
        sounds: Those that the voice has, in IPA, each with an example.
    """

    whole: str
    by_word: Mapping[int, str]
    sounds: Mapping[str, str]


class ModelFiles:
    """A model's files on this disk. This one has none. Every method may block."""

    def to_pull(self, voices: Sequence[Voice]) -> Sequence[str]:
        """The names of what `pull` must fetch for these voices to speak offline."""
        return []

    def pull(self, name: str) -> None:
        """Downloads it, and makes whatever else is made once and kept in the cache."""

    def check_access(self, voice: Voice) -> str:
        """Proves that the files can be had, and says what it found."""
        return "it has nothing to download"

    def probe(self, voice: Voice) -> None:
        """Raises ModelUnavailable if the voice could not be had. It fetches only small files."""

    def are_here(self, voice: Voice) -> bool:
        """Whether the voice's first use needs no download."""
        return True

    def version(self, voice: Voice) -> str | None:
        """Changes when the voice's weights are replaced."""
        return None


class Backend(ABC):
    """Making one is cheap: it imports nothing heavy, and never holds weights.

    A subclass must write `start`. ARCHITECTURE.md has an example, under "Adding an engine".
    """

    card_type: type[Card] = Card
    options_type: type[EngineOptions] = EngineOptions
    capabilities = Capabilities()

    def __init__(self, card: Card, settings: Settings) -> None:
        self.card = card
        self.settings = settings

    @abstractmethod
    async def start(self, warm_voice: Voice) -> Engine:
        """Loads the model, ready to speak in that voice. It is called again after an unload."""

    @cached_property
    def files(self) -> ModelFiles:
        return ModelFiles()

    def presets(self) -> list[Voice]:
        return self.card.presets()

    def find_voice(self, name: str) -> Voice | None:
        """A voice that the model knows by its own name, beyond those on its card. It may block."""
        return None

    def source_of(self, voice: Voice) -> str:
        """The repository or folder that has the voice's weights."""
        return self.card.source

    def revision(self, voice: Voice) -> str | None:
        """The hub's commit that the voice's weights on this disk came from. It may block."""
        if not (version := self.files.version(voice)):
            return None
        from vaak.hub import commit_of  # Slow to import, and some engines have no files.

        return commit_of(self.source_of(voice), version)

    def scripts(self, voice: Voice) -> frozenset[str]:
        """Those that the voice can read, by their names or codes in Unicode."""
        return scripts_of(voice.language)

    def segment_limit(self, options: Any) -> int:
        """The most characters that one utterance has room for, under these options of its own."""
        return LONGEST_SEGMENT

    def phonemes(self, utterance: Utterance) -> ShownPhonemes | None:
        """For a model that `takes_phonemes`. It may block."""
        return None

    def examine(self) -> Iterator[Finding]:
        """Whether this machine can run the model."""
        return iter(())

    async def wait_until_startable(self) -> None:  # noqa: B027 - most have nothing to wait for.
        """Waits, with no limit, for another server that the model needs."""
