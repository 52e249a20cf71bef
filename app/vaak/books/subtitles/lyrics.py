"""The words of songs, which captions put between notes."""

from __future__ import annotations

import regex

from vaak.books.book import Reason
from vaak.books.subtitles.captions import Caption

# Notes with no words after them on their line only say that music plays.
# A line that opens with a dash is speech again, and one that opens with a note is the next lyric.
_LYRIC = regex.compile(
    r"""[♪♫][♪♫ ]*+ (?=[^♪♫\n]*\w) (?:(?!\n(?:[-–—]|>>|[♪♫]+[ ]?\w))[^♪♫])++
    (?P<closing>[♪♫]++)?""",
    regex.VERBOSE,
)
_ONLY_CLOSES = regex.compile(r"[^♪♫]*\w[^♪♫\n]*[♪♫]+")
_MOST_CAPTIONS, _LONGEST_GAP = 8, 2.0


def remove_lyrics(captions: list[Caption]) -> None:
    for number, caption in enumerate(captions):
        lyrics = list(_LYRIC.finditer(caption.text))
        if lyrics and not lyrics[-1]["closing"] and lyrics[-1].end() == len(caption.text):
            _remove_rest(caption, captions[number + 1 : number + _MOST_CAPTIONS])
        for found in lyrics:
            caption.omit(Reason.LYRICS, found[0])
        caption.text = _LYRIC.sub(" ", caption.text)


def _remove_rest(opening: Caption, following: list[Caption]) -> None:
    """Of a lyric that is still open. The next captions are part of it only if one closes it."""
    end = opening.end
    for number, caption in enumerate(following):
        if caption.start - end > _LONGEST_GAP:
            return
        end = caption.end
        if regex.search("[♪♫]", caption.text):
            if closing := _ONLY_CLOSES.match(caption.text):
                for each in following[:number]:
                    _remove_start(each, len(each.text))
                _remove_start(caption, closing.end())
            return


def _remove_start(caption: Caption, length: int) -> None:
    caption.omit(Reason.LYRICS, caption.text[:length])
    caption.text = caption.text[length:]
