"""All that can be known of a model, or done with it, without loading it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

from vaak.cards import Card
from vaak.core import Engine, Reference, Sampling, Utterance, Voice
from vaak.errors import BadInput
from vaak.findings import Finding
from vaak.settings import Settings
from vaak.text.scripts import scripts_of

LONGEST_SEGMENT = 1000


class Backend(ABC):
    """Making one is cheap, and imports nothing heavy. It refuses a card that it cannot run."""

    clones = False
    needs_gpu = False
    # Which of a card's `command`, and a voice's `adapter` and `repository`, it obeys.
    own_keys: tuple[str, ...] = ()
    reads_latin_hindi = True
    takes_phonemes = False
    takes_pitch = False
    blends = False
    # Whether every take of a text is the same.
    is_deterministic = False
    # Added to the message for a voice that is not found.
    other_voices = ""

    def __init__(self, card: Card, settings: Settings) -> None:
        uses = {
            "command": card.command,
            "adapter": any(v.adapter for v in card.voices.values()),
            "repository": any(v.repository for v in card.voices.values()),
        }
        for key in (key for key, is_used in uses.items() if is_used and key not in self.own_keys):
            place = key if key == "command" else f"a voice's {key}"
            raise BadInput(f"The card {card.name}: {card.engine} does not take {place}.", param=key)
        self.card = card
        self.settings = settings

    @abstractmethod
    async def start(self, warm_voice: Voice) -> Engine:
        """Loads the model, and has it speak once, so that the first request finds it warm."""

    def segment_limit(self, sampling: Sampling) -> int:
        """As `Engine.segment_limit`, as nearly as it can be known beforehand."""
        return LONGEST_SEGMENT

    @abstractmethod
    def downloads(self, voices: Sequence[Voice]) -> Sequence[str]:
        """The names of what `download` must fetch for these voices to speak offline."""

    @abstractmethod
    def download(self, name: str) -> None: ...

    def make_ready(self, name: str) -> None:  # noqa: B027 - few need it.
        """After a download: whatever else is made once, and kept in the cache."""

    @abstractmethod
    def check_access(self, voice: Voice) -> str:
        """Proves that the model's files can be had, fetching no large one. Says what it found."""

    def examine(self) -> Iterator[Finding]:
        """Whether this machine can run the model."""
        return iter(())

    async def wait_until_startable(self) -> None:  # noqa: B027 - most have nothing to wait for.
        """Waits, with no limit, for another server that the model needs."""

    def outage(self) -> str | None:
        """Why that server cannot be used for now. Unlike an engine's failure, it passes."""
        return None

    def opens_with_clause(self, voice: Voice, pitch: float) -> bool:
        """For a voice that makes a whole sentence before any of it can be heard."""
        return False

    def rehearse(self, may_go_on: Callable[[], bool]) -> None:  # noqa: B027 - few need it.
        """Long work that makes the voices in use start sooner. It blocks, and can be resumed."""

    def phonemes(self, utterance: Utterance) -> str | None:
        """As the voice would get them, for a model that `takes_phonemes`. It may download."""
        return None

    def presets(self) -> list[Voice]:
        return self.card.presets()

    def is_downloaded(self, voice: Voice) -> bool:
        """Whether its first use needs no download. It reads the disk."""
        return True

    def weights_version(self, voice: Voice) -> str | None:
        """Changes when the voice's weights on this disk are replaced. It reads the disk."""
        return None

    def scripts(self, voice: Voice) -> frozenset[str]:
        """Those that the voice can read, by their names or codes in Unicode."""
        return scripts_of(voice.language)

    def find_voice(self, name: str) -> Voice | None:
        """A voice that the model knows by its own name, beyond those on its card. It may block."""
        return None

    async def encode_reference(self, reference: Reference) -> Reference:
        """For a model that `clones`. Loads no more than the codec."""
        raise NotImplementedError
