"""One entry of a dictionary, kept as it was given, and the lexicon that entries make."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from vaak.dictionaries import arpabet
from vaak.errors import BadInput
from vaak.text.given_phonemes import LONGEST, in_slashes
from vaak.text.languages import find_language
from vaak.text.lexicon import LONGEST_ENTRY, Case, Lexicon, Table

MOST_ENTRIES = 50_000
LONGEST_SPOKEN = 1_000

_ALPHABETS = {"ipa": "ipa"} | dict.fromkeys(("cmu", "cmu-arpabet", "arpabet"), "cmu-arpabet")
_TYPED_IPA = str.maketrans("':", "ˈː", "/[]")
# Cartesia's way to write a word's phonemes: <<t|ɑ|n|eɪ>>.
_IN_BRACKETS = re.compile(r"<<([^<>]*)>>")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@lru_cache(256)
def language_code(tag: str) -> str:
    return find_language(tag).code


class Entry(BaseModel):
    """With an `alphabet`, what is `spoken` is phonemes. With no `language`, it holds in all."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    written: str = Field(max_length=LONGEST_ENTRY)
    spoken: str = Field(max_length=LONGEST_SPOKEN)
    alphabet: Literal["ipa", "cmu-arpabet"] | None = None
    language: str | None = Field(None, max_length=40)
    case: Case = "capitals"
    whole_words: bool = True

    @classmethod
    def at(cls, place: str, **fields: object) -> Self:
        """`place` tells the user which of their entries is wrong."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise BadInput.from_validation(error.errors(), place) from None

    @model_validator(mode="after")
    def _can_be_said(self) -> Self:
        if not self.written.strip():
            raise ValueError("the written word is blank")
        if _CONTROL.search(self.written + self.spoken):
            raise ValueError("it holds a control character")
        if self.language is not None:
            language_code(self.language)
        if (ipa := self.ipa) is not None:
            if not 0 < len(ipa) <= LONGEST:
                raise ValueError(f"give 1 to {LONGEST} symbols of phonemes")
            if not self.whole_words:
                raise ValueError("phonemes can be given only for whole words")
        return self

    @property
    def identity(self) -> tuple[str | None, str]:
        """A dictionary has one entry for each."""
        return self.language and language_code(self.language), self.written

    @property
    def ipa(self) -> str | None:
        if self.alphabet == "cmu-arpabet":
            return arpabet.as_ipa(self.spoken.strip(" /"))
        if self.alphabet == "ipa":
            return self.spoken.translate(_TYPED_IPA).strip()
        if words := _IN_BRACKETS.findall(self.spoken):
            if _IN_BRACKETS.sub("", self.spoken).strip():
                raise ValueError("give either phonemes in << >> or a spelling, and not both")
            return " ".join(words).replace("|", "").translate(_TYPED_IPA).strip()
        return in_slashes(self.spoken)

    @property
    def as_pronunciation(self) -> str:
        """As a line of a dictionary file has it."""
        ipa = self.ipa
        return self.spoken if ipa is None else f"/{ipa}/"


def alphabet_named(name: str, place: str) -> str:
    if alphabet := _ALPHABETS.get(name.strip().lower().removeprefix("x-")):
        return alphabet
    message = f"{place}: the alphabet {name[:40]!r} is not supported. Use ipa or cmu-arpabet."
    raise BadInput(message, param="alphabet")


def distinct(entries: Iterable[Entry]) -> list[Entry]:
    """The first of each identity."""
    first: dict[object, Entry] = {}
    for entry in entries:
        first.setdefault(entry.identity, entry)
        if len(first) > MOST_ENTRIES:
            message = f"A dictionary may have {MOST_ENTRIES:,} entries at most."
            raise BadInput(message, code="dictionary_too_large")
    return list(first.values())


def merged(earlier: Iterable[Entry], added: Iterable[Entry]) -> list[Entry]:
    return list({entry.identity: entry for entry in (*earlier, *added)}.values())


def lexicon_of(entries: Iterable[Entry]) -> Lexicon:
    """An entry for one language comes before one for all, and a whole word before a part."""
    groups: dict[tuple[str | None, bool], list[tuple[str, str, Case]]] = {}
    for entry in entries:
        group = groups.setdefault((entry.identity[0], entry.whole_words), [])
        group.append((entry.written, entry.as_pronunciation, entry.case))
    kinds = sorted(groups, key=lambda kind: (kind[0] is None, not kind[1]))
    return Lexicon([Table(groups[kind], *kind) for kind in kinds])
