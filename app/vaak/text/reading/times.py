"""Times of day, and ratios, which are written like them."""

from __future__ import annotations

from functools import reduce

from vaak.text.reading.rule import Match, Reading, near, precedes, rule
from vaak.text.reading.wording import WORD_END, Wording

_MERIDIEM = rf"[ ]?(?P<half>[AaPp])(?:\.[ ]?[Mm](?:\.(?!$))?|[Mm]){WORD_END}"
_HOUR_WORD = r"(?P<gap>[ ]?)(?P<word>«hour_words»[\p{L}\p{M}]*+)"


@rule(rf"""(?<![\d:.])(?P<hour>2[0-4]|[01]?\d)(?:
    :(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?![:]?\d)(?:{_MERIDIEM})?
  | (?:\.(?P<minute>[0-5]\d))?{_MERIDIEM}
  | \.(?P<minute>[0-5]\d)(?=[ ]?(?!hours|hrs)«hour_words»)
)(?:{_HOUR_WORD})?""")
def time_of_day(found: Match, wording: Wording) -> Reading | None:
    if near(found, wording, "ratio") or precedes(found, wording, "ratio"):
        return None
    patterns = wording.patterns
    words = _clock(found, wording)
    if second := int(found["second"] or 0):
        words = patterns.seconds.format(words, wording.number(second))
    if found["half"]:
        words = (patterns.am if found["half"] in "Aa" else patterns.pm).format(words)
    return Reading(words, found.end(), "time")


def _clock(found: Match, wording: Wording) -> str:
    patterns, minute = wording.patterns, int(found["minute"] or 0)
    hours, minutes = wording.number(int(found["hour"])), wording.number(minute)
    word = found["word"]
    if word and not word.isascii():
        # An hour word with a case ending is the writer's to keep, and ours would double it.
        if not minute:
            gap = " " if " " in patterns.hour else ""
            return wording.before_noun(hours) + gap + word
        if word not in wording.language.hour_words:
            return f"{hours} {minutes} {word}"
    if not minute:
        is_bare = found["half"] and wording.is_english  # Nobody says "five o'clock PM".
        return hours if is_bare else patterns.hour.format(wording.before_noun(hours))
    pattern = (patterns.hour_small_minute if minute < 10 else None) or patterns.hour_minute
    return pattern.format(wording.before_noun(hours), minutes)


@rule(r"(?P<term>\d{1,7}(?:\.\d{1,3})?)(?::(?P<term>\d{1,7}(?:,\d{3})*+(?:\.\d{1,3})?)){1,5}(?!\d)")
def ratio(found: Match, wording: Wording) -> str:
    terms = map(wording.number, found.captures("term"))
    return reduce(lambda left, right: wording.fill(wording.patterns.ratio, left, right), terms)
