"""Speaking styles: as tags in the text, by name, or named in free instructions."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import regex

from vaak.errors import BadInput
from vaak.text.languages import sentence_marks
from vaak.text.ledger import LeaveOut
from vaak.text.mapped import MappedText, Span
from vaak.text.markup.tokens import VOICE_TAG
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
        # After a backtick or a backslash, it is only mentioned.
        tag = rf"(?<![`\\])<(?P<closing>/)?(?P<word>{names})>"
        self.tag = regex.compile(tag, regex.IGNORECASE | regex.ASCII)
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

    def with_tags_first(self, text: str, leave_out: LeaveOut) -> Iterator[Span | MappedText]:
        """The text, as stretches of it and as tags that have been moved.

        Svara's own habit is a tag after the words that it covers. A voice's text follows that
        habit if a tag ends a line, and none comes before the first word.
        """
        start = 0
        for voice_tag in VOICE_TAG.finditer(text):
            yield from self._move_tags(text, start, voice_tag.start(), leave_out)
            yield Span(*voice_tag.span())
            start = voice_tag.end()
        yield from self._move_tags(text, start, len(text), leave_out)

    def _move_tags(
        self, text: str, start: int, end: int, leave_out: LeaveOut
    ) -> Iterator[Span | MappedText]:
        tags = list(self.tag.finditer(text, start, end))
        follows_habit = (
            any(_LINE_END.match(text, tag.end(), end) for tag in tags)
            and has_letter(text[start : tags[0].start()])
            and not any(tag["closing"] for tag in tags)
        )
        for tag in tags if follows_habit else ():
            stop = _STOP.match(text, tag.end(), end)
            assert stop
            leave_out(Span(*tag.span()), "control")
            # After "# " and "- ", so that they still begin their line.
            first_word = _FIRST_WORD.search(text[start : tag.start()])
            opening = start + (first_word.start() if first_word else 0)
            yield Span(start, opening)
            yield MappedText.standing_for(tag[0], Span(opening, opening))
            yield Span(opening, tag.start())
            yield Span(*stop.span())
            yield MappedText.standing_for(f"</{tag['word']}>", Span(stop.end(), stop.end()))
            start = stop.end()
        yield Span(start, end)


_STOP = regex.compile(rf"[.!?{sentence_marks()}]*+")
_LINE_END = regex.compile(r"[^\w\n<]*+(?:\n|\Z)")
_FIRST_WORD = regex.compile(r"(?<!\S)(?![#>*+•|-]++\s|\d{1,3}[.)]\s)\S")
