"""Times of day, and ratios, which are written like them."""

from __future__ import annotations

from functools import reduce

from vaak.text.reading.joining import without_final_signs
from vaak.text.reading.quantities import mixed_fraction
from vaak.text.reading.rule import Match, Reading, after, near, precedes, rule
from vaak.text.reading.wording import WORD_END, Wording

_MERIDIEM = rf"[ ]?(?P<half>[AaPp])(?:\.[ ]?[Mm](?:\.(?!$))?|[Mm]){WORD_END}"
_AMOUNT_NEXT = rf"[ ]?(?:%|(?:«units»|«currencies»){WORD_END}|«scales»)"
_HOUR_WORD = r"[ ]?(?P<word>«hour_words»(?:(?<=\.)|[\p{L}\p{M}]*+))"


@rule(rf"""(?<![\d:.])(?P<hour>2[0-4]|[01]?\d)(?:
    :(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?![:]?\d)(?:{_MERIDIEM})?
  | (?:\.(?P<minute>[0-5]\d))?{_MERIDIEM}
  | (?=[ ]?«hour_words»(?<=\.|baje))
  | (?P<dot>\.)(?P<minute>[0-5]\d)(?!\.?\d)
)(?:{_HOUR_WORD})?""")
def time_of_day(found: Match, wording: Wording) -> Reading | None:
    if near(found, wording, "ratio") or precedes(found, wording, "ratio"):
        return None
    has_daypart = not wording.is_english and near(found, wording, "daypart")
    if found["dot"] and found["word"] in (None, "hours", "hrs"):
        is_amount = wording.pattern(_AMOUNT_NEXT).match(after(found))
        if found["word"] or not has_daypart or is_amount:
            return None
    patterns = wording.patterns
    words = _clock(found, wording)
    if second := int(found["second"] or 0):
        words = patterns.seconds.format(words, wording.number(second))
    if found["half"] and not has_daypart:
        words = (patterns.am if found["half"] in "Aa" else patterns.pm).format(words)
    return Reading(words, found.end(), "time")


def _clock(found: Match, wording: Wording) -> str:
    patterns, minute = wording.patterns, int(found["minute"] or 0)
    hours, minutes = wording.number(int(found["hour"])), wording.number(minute)
    word = found["word"]
    if word and word.lower() in wording.language.spoken_hour_words:
        word = wording.language.spoken_hour_words[word.lower()]
        return _as_people_say_it(int(found["hour"]), minute, wording) + f" {word}"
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
    start, _, last_word = pattern.rpartition(" ")
    stem = without_final_signs(wording.stem(last_word))
    if "{" not in stem and after(found).lstrip().startswith(stem):
        pattern = start  # The writer has the word for "minutes" too, with its ending.
    return pattern.format(wording.before_noun(hours), minutes)


def _as_people_say_it(hour: int, minute: int, wording: Wording) -> str:
    """Before the word for "o'clock": half past one is डेढ़."""
    top, bottom = {15: (1, 4), 30: (1, 2), 45: (3, 4)}.get(minute, (0, 0))
    if 0 < hour < 12 and f"n {top}/{bottom}" in wording.language.fractions:
        return mixed_fraction(hour, top, bottom, wording)
    return " ".join(wording.number(part) for part in (hour, minute)[: 1 + bool(minute)])


@rule(r"(?P<term>\d{1,7}(?:\.\d{1,3})?)(?::(?P<term>\d{1,7}(?:,\d{3})*+(?:\.\d{1,3})?)){1,5}(?!\d)")
def ratio(found: Match, wording: Wording) -> str:
    terms = map(wording.number, found.captures("term"))
    return reduce(lambda left, right: wording.fill(wording.patterns.ratio, left, right), terms)
