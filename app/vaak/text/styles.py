"""Speaking styles: as tags in the text, by name, or named in free instructions."""

from __future__ import annotations

from collections.abc import Collection

import regex

from vaak.errors import BadInput
from vaak.text.spelling import has_letter

NEUTRAL = "neutral"
_WORDS = {
    NEUTRAL: "",
    "formal": "formally professional professionally",
    "chat": "chatty casual casually conversational",
    "clear": "clearly",
    "happy": "happily cheerful cheerfully joyful joyfully",
    "surprise": "surprised",
    "sad": "sadly sorrowful",
    "fear": "fearful fearfully afraid scared frightened",
    "anger": "angry angrily furious",
    "disgust": "disgusted",
}
_NEGATED = r"(?<!\b(?:not|never|no|without|avoid|don['’]t)\b[^.,;:!?\n]{0,20})"


class Styles:
    """Svara's styles are known on every model, so that no engine reads one aloud."""

    def __init__(self, of_model: Collection[str] = ()) -> None:
        self.words = {
            word: style for style, words in _WORDS.items() for word in (style, *words.split())
        } | {style: style for style in of_model}
        names = "|".join(self.words)
        self.tag = regex.compile(rf"<(?P<closing>/)?(?P<word>{names})>", regex.I | regex.ASCII)
        self._mention = regex.compile(rf"\b(?=(?:{names})\b){_NEGATED}\w+", regex.IGNORECASE)

    def choose(self, style: str | None, instructions: str | None) -> str | None:
        """The style of text that no tag covers."""
        if not (style and style.strip()):
            mention = self._mention.search(instructions or "")
            return self.words.get(mention[0].lower()) if mention else None
        if (known := self.words.get(style.strip().strip("<>").lower())) is None:
            choices = ", ".join(dict.fromkeys(self.words.values()))
            raise BadInput(f"style: {style!r} is not known. Use {choices}.", param="style")
        return known

    def tags_first(self, text: str) -> str:
        """Svara's own habit is a tag after the words that it covers. Moves such tags ahead.

        Text follows that habit if a tag ends a line, and none comes before the first word.
        """
        tags = list(self.tag.finditer(text))
        if not tags or not has_letter(text[: tags[0].start()]) or any(t["closing"] for t in tags):
            return text
        if not any(_LINE_END.match(text, tag.end()) for tag in tags):
            return text
        pieces, position = [], 0
        for tag in tags:
            stop = _STOP.match(text, tag.end())
            assert stop
            covered = text[position : tag.start()] + stop[0]
            first = _FIRST_WORD.search(covered)  # So that "# " and "- " still begin their line.
            split = first.start() if first else 0
            pieces += [covered[:split], tag[0], covered[split:], f"</{tag['word']}>"]
            position = stop.end()
        return "".join(pieces) + text[position:]


_STOP = regex.compile(r"[.!?।॥]*+")
_LINE_END = regex.compile(r"[^\w\n<]*+(?:\n|\Z)")
_FIRST_WORD = regex.compile(r"(?<!\S)(?![#>*+•|-]++\s|\d{1,3}[.)]\s)\S")
