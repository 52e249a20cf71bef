"""Puts a document's own words into a script, so that none of them is taken for markup."""

import regex

# Each could begin a construct that hides words or changes how they are said.
_OPENS_MARKUP = regex.compile(
    r"""(?mx) [\\<\[`$【] | &(?=\#?\w+;) | (?<=\])\( | (?<=\\)\) | ~(?=~~)
    | (?<=(?:^|\r)[^\S\n]*+) (?: [\#>|] | [-+=](?=[-+=]{2}) | [-+](?=\ \p{Sc}?\d) )"""
)
_ESCAPE = regex.compile(r"\\([[:punct:]$+<=>`|~【])")


def escaped(text: str) -> str:
    return _OPENS_MARKUP.sub(r"\\\g<0>", text)


def unescaped(script: str) -> str:
    return _ESCAPE.sub(r"\1", script)
