"""Whether the lines between two rules, at the top of a text, are facts about it or its prose."""

import json
import tomllib
from contextlib import suppress

import regex

_KEYS = {
    *("title", "subtitle", "author", "authors", "language", "lang", "date", "description"),
    *("tags", "categories", "layout", "slug", "draft", "permalink", "keywords"),
}
_NAMES_THE_TEXT = {"title", "author", "language"}
_KEY = regex.compile(r"[\w-]{1,40}")
_SENTENCE = regex.compile(r"(?:\S+ ){3}.*|.* .*[.!?।]")
_VALUE = regex.compile(r"(?m)(?<=^[\w-]{1,40}: )(?![|>\[]).+")


def fields_of(block: str) -> dict[str, object]:
    """It is TOML or YAML. One that is neither has no fields."""
    import yaml  # Slow to import.

    with suppress(ValueError, RecursionError):
        return tomllib.loads(block)
    # People leave out the quotation marks that "title: Rama: A Life" needs.
    quoted = _VALUE.sub(lambda value: json.dumps(value[0], ensure_ascii=False), block)
    for spelling in (block, quoted):
        with suppress(yaml.YAMLError, ValueError, RecursionError):
            # The base loaders make only strings, so "language: no" is not False.
            fields = yaml.load(spelling, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            return fields if isinstance(fields, dict) else {}
    return {}


def is_front_matter(block: str) -> bool:
    fields = fields_of(block)
    if not fields or not all(map(_KEY.fullmatch, fields)):
        return False
    if fields.keys() & _KEYS:
        return True
    keys = {key.lower() for key in fields}
    if keys & _NAMES_THE_TEXT:
        return keys <= _KEYS
    has_sentence = any(
        isinstance(each, str) and _SENTENCE.fullmatch(each) for each in fields.values()
    )
    return all(map(str.islower, fields)) and not has_sentence
