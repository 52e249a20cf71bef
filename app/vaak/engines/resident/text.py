"""Keeps a caller's words from being taken for a model's instructions."""

import regex

# VoxCPM2 takes "(…)" for a description of the voice. In both models, "[…]" or "<…>" may be a token.
_BRACKETS = regex.compile(r"\s*(?:[\p{Ps}\p{Pe}<>＜＞﹤﹥]\s*)+")
_LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")


def without_brackets(text: str) -> str:
    """The words in them stay, and a comma keeps the pause."""

    def pause(found: regex.Match[str]) -> str:
        if not _LETTER.match(text, found.end()):
            return ""
        return ", " if found.start() and _LETTER.match(text, found.start() - 1) else " "

    return _BRACKETS.sub(pause, text).strip()
