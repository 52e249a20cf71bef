"""Entries in JSON: Vaak's own, ElevenLabs' rules, Cartesia's items and Sarvam's tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from vaak.dictionaries.entries import Entry, alphabet_named, distinct
from vaak.errors import BadInput
from vaak.text.lexicon import Case

# Where entries are listed by language, this heads those that hold in every language.
EVERY_LANGUAGE = "*"

Json = dict[str, Any]


class _Rule(BaseModel):
    string_to_replace: str
    type: Literal["alias", "phoneme"]
    alias: str | None = None
    phoneme: str | None = None
    alphabet: str = "ipa"
    case_sensitive: bool = True
    word_boundaries: bool = True

    def as_entry(self, place: str) -> Entry:
        is_alias = self.type == "alias"
        if (spoken := self.alias if is_alias else self.phoneme) is None:
            raise BadInput(f"{place}: a rule of this type needs `{self.type}`.", param=self.type)
        return Entry.at(
            place,
            written=self.string_to_replace,
            spoken=spoken,
            alphabet=None if is_alias else alphabet_named(self.alphabet, place),
            case="exact" if self.case_sensitive else "any",
            whole_words=self.word_boundaries,
        )


class _Item(BaseModel):
    text: str
    # The first is its name in Cartesia's guide, and the second in its SDK.
    spoken: str = Field(validation_alias=AliasChoices("pronunciation", "alias"))
    case_sensitive: bool = False

    def as_entry(self, place: str) -> Entry:
        case = "sentence" if self.case_sensitive else "any"
        return Entry.at(place, written=self.text, spoken=self.spoken, case=case)


def from_json(value: object) -> list[Entry]:
    """Any of the forms, which are told apart by their shapes."""
    if isinstance(value, list):
        first = value[0] if value and isinstance(value[0], dict) else {}
        if first.keys() & {"string_to_replace", "type"}:
            return from_rules(value)
        is_item = first.keys() & {"text", "pronunciation", "alias"}
        return from_items(value) if is_item else _from_own(value)
    if isinstance(value, dict):
        for name, read in (("entries", _from_own), ("rules", from_rules), ("items", from_items)):
            if isinstance(value.get(name), list):
                return read(value[name])
        if isinstance(value.get("pronunciations"), dict):
            return from_tables(value["pronunciations"])
    return from_tables(value)


def from_rules(rules: object) -> list[Entry]:
    return distinct(_checked(_Rule, rules, "rules"))


def from_items(items: object) -> list[Entry]:
    return distinct(_checked(_Item, items, "items"))


def _from_own(entries: object) -> list[Entry]:
    return distinct(_checked(Entry, entries, "entries"))


def _checked(form: type[_Rule | _Item | Entry], values: object, name: str) -> Iterator[Entry]:
    if not isinstance(values, list):
        raise BadInput(f"{name}: give a list.", param=name)
    for index, fields in enumerate(values):
        place = f"{name}[{index}]"
        if not isinstance(fields, dict):
            raise BadInput(f"{place}: give an object.", param=name)
        try:
            given = form.model_validate({key: v for key, v in fields.items() if v is not None})
        except ValidationError as error:
            raise BadInput.from_validation(error.errors(), place) from None
        yield given if isinstance(given, Entry) else given.as_entry(place)


def from_tables(tables: object) -> list[Entry]:
    """`{written: spoken}` as in a request, or Sarvam's `{language: {written: spoken}}`."""
    if not isinstance(tables, dict):
        message = 'pronunciations: write them as {"pronunciations": {"hi-IN": {"EMI": "E M I"}}}.'
        raise BadInput(message, param="pronunciations")
    return distinct(_in_tables(tables))


def _in_tables(tables: Json) -> Iterator[Entry]:
    def entry(written: str, spoken: object, language: str | None, case: Case) -> Entry:
        place = f"The entry {written[:40]!r}"
        return Entry.at(place, written=written, spoken=spoken, language=language, case=case)

    for key, value in tables.items():
        if isinstance(value, dict):
            language = None if key == EVERY_LANGUAGE else key
            yield from (entry(*pair, language, "exact") for pair in value.items())
        else:
            yield entry(key, value, None, "capitals")


def as_tables(entries: Iterable[Entry]) -> Json:
    tables: Json = {}
    for entry in entries:
        table = tables.setdefault(entry.language or EVERY_LANGUAGE, {})
        table[entry.written] = entry.as_pronunciation
    return tables


def as_rule(entry: Entry) -> Json:
    rule = {
        "string_to_replace": entry.written,
        "case_sensitive": _minds_case(entry),
        "word_boundaries": entry.whole_words,
    }
    if entry.ipa is None:
        return rule | {"type": "alias", "alias": entry.spoken}
    phoneme = entry.spoken if entry.alphabet else entry.ipa
    return rule | {"type": "phoneme", "phoneme": phoneme, "alphabet": entry.alphabet or "ipa"}


def as_item(entry: Entry) -> Json:
    spoken = entry.as_pronunciation if entry.alphabet else entry.spoken
    about = {"text": entry.written, "case_sensitive": _minds_case(entry)}
    return about | {"alias": spoken, "pronunciation": spoken}


def _minds_case(entry: Entry) -> bool:
    return entry.written.isupper() if entry.case == "capitals" else entry.case != "any"
