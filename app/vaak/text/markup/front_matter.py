"""Whether the lines between two rules, at the top of a text, are facts about it or its prose."""

import regex

_KEYS = {
    *("title", "subtitle", "author", "authors", "language", "lang", "date", "description"),
    *("tags", "categories", "layout", "slug", "draft", "permalink", "keywords"),
}
_NAMES_THE_TEXT = {"title", "author", "language"}
_FIELD = regex.compile(r"(?P<key>[\w-]{1,40}) ?(?::(?= |$)|=) *(?P<value>.*)")
_MORE_OF_A_FIELD = regex.compile(r"\s.*|-( .*)?|#.*|\[[\w.\[\]]+\]|[\]}]|")
_SENTENCE = regex.compile(r"(?:\S+ ){3}.*|.* .*[.!?।]")


def is_front_matter(block: str) -> bool:
    lines = [line.rstrip() for line in block.split("\n")]
    fields = [_FIELD.fullmatch(line) for line in lines if not _MORE_OF_A_FIELD.fullmatch(line)]
    values = {field["key"]: field["value"] for field in fields if field}
    if not values or None in fields:
        return False
    if values.keys() & _KEYS:
        return True
    keys = {key.lower() for key in values}
    if keys & _NAMES_THE_TEXT:
        return keys <= _KEYS
    return all(key.islower() and not _SENTENCE.fullmatch(value) for key, value in values.items())
