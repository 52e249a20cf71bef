"""Joins the captions of one sentence, so that it is not dubbed as two."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from vaak.books.book import Reason
from vaak.books.subtitles.captions import Caption
from vaak.text.languages import sentence_marks

# A joined cue is spoken at its own pace, so a longer one would drift from the picture.
_LONGEST_SECONDS = 15.0
_LONGEST_GAP, _LONGEST_OVERLAP = 1.0, 0.1
_STOP = rf"""[.!?{sentence_marks()}]["'”’»)\]]*+"""
_TITLE = r"\b(?:Mrs?|Ms|Dr|Prof|Smt|Shri|डॉ)\."
_ENDS = regex.compile(rf"(?:{_STOP}|…|--|—)(?<!{_TITLE})\s*\Z")
_TRAILS_OFF = regex.compile(r"(?:\.\.|…|--|—)\s*\Z")
_TAKES_UP = regex.compile(r"\s*(?:\.\.|…|\p{Ll})")
# After a word that is no initial or abbreviation.
_LAST_BREAK = regex.compile(
    rf"(?r)(?<=(?:\s\p{{Ll}}{{3,}}|\w{{5}}|\w(?!\.)){_STOP})\s+(?=[\p{{Lu}}\p{{Lo}}])"
)
_NEW_TURN = regex.compile(r"\s*(?:>>|[-–—](?![\d-]))")
# It holds for its own cue alone.
_CASTING = regex.compile(r"(?i)\[ ?(?:voice|cast) ?[:=]")


def in_sentences(captions: list[Caption]) -> Iterator[Caption]:
    """All have words. Where few have a full stop, as in a machine's, its lack says nothing."""
    if 10 * sum(bool(_ENDS.search(each.text)) for each in captions) < len(captions):
        yield from captions
        return
    sentence, *others = captions
    for caption in others:
        if not _goes_on(sentence, caption):
            yield sentence
            sentence = caption
            continue
        rest = _cut_unfinished_sentence(caption)
        sentence.text += f"\n{caption.text}"
        sentence.end = max(sentence.end, caption.end)
        sentence.left_out += caption.left_out
        if rest:
            yield sentence
            sentence = rest
    yield sentence


def _goes_on(sentence: Caption, caption: Caption) -> bool:
    is_resumed = _TRAILS_OFF.search(sentence.text) and _TAKES_UP.match(caption.text)
    speakers = _speakers(caption)
    return bool(
        (is_resumed or not _ENDS.search(sentence.text))
        and -_LONGEST_OVERLAP <= caption.start - sentence.end <= _LONGEST_GAP
        and caption.end - sentence.start <= _LONGEST_SECONDS
        and (not speakers or speakers[:1] == _speakers(sentence)[-1:])
        and not _NEW_TURN.match(caption.text)
        and not _CASTING.search(sentence.text + caption.text)
    )


def _speakers(caption: Caption) -> list[str]:
    return [each.text for each in caption.left_out if each.reason is Reason.SPEAKER_LABEL]


def _cut_unfinished_sentence(caption: Caption) -> Caption | None:
    """It takes its share of the caption's time. Otherwise one join would lead to the next."""
    text = caption.text
    found = _LAST_BREAK.search(text)
    if not found or _ENDS.search(text) or "[" in text:
        return None
    share = found.end() / len(text)
    middle = round(caption.start + share * (caption.end - caption.start), 3)
    if not caption.start < middle < caption.end:
        return None
    rest = Caption(text[found.end() :], middle, caption.end)
    caption.text, caption.end = text[: found.start()], middle
    return rest
