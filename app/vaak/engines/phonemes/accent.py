"""What a voice must tell, for words to be turned into its phonemes."""

from __future__ import annotations

from typing import Protocol


class Accent(Protocol):
    """How one voice turns words into phonemes."""

    @property
    def language(self) -> str: ...

    @property
    def symbols(self) -> frozenset[str]: ...

    def reads_script(self, script: str) -> bool: ...

    def sentences(self, text: str) -> list[list[str]]: ...

    def units(self, sounds: str) -> list[str]:
        """As the voice takes them. Most are one letter, but some voices have one for aɪ."""

    def given(self, sounds: str) -> str:
        """From plain IPA."""

    def indian(self, sounds: str) -> str:
        """From the sounds of a word in an Indian language."""

    def american(self, sounds: str) -> str: ...
