"""Word times that cover all of the text that was sent, and not only what is spoken."""

from __future__ import annotations

import re

from vaak_agents.connection import Word

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


class Transcript:
    """Pipecat finds each word in the text that it sent, and loses its place at what is skipped.

    So a word takes in the markup that touches it, such as a link's address, and other words
    that are not spoken take no time. Tags are left out, because Pipecat passes over them.
    """

    def __init__(self) -> None:
        self._untimed = self._taken_in = ""

    def add(self, text: str) -> None:
        self._untimed += text

    def up_to(self, word: Word) -> list[Word]:
        self._untimed = _TAG.sub(" ", self._untimed)
        found = re.search(rf"{re.escape(word.text)}(\S*)", self._untimed)
        is_next = found and not self._untimed[: found.start()].strip()
        if word.text in self._taken_in and not is_next:  # No space parted it from the last.
            self._taken_in = self._taken_in.partition(word.text)[2]
            return []
        if not found:
            return [word]
        *skipped, own = self._untimed[: found.end()].split()
        self._untimed, self._taken_in = self._untimed[found.end() :], found[1]
        unspoken = [each for each in skipped if any(map(str.isalnum, each))]
        silent = [Word(each, word.start, word.start) for each in unspoken]
        return [*silent, Word(own, word.start, word.end)]
