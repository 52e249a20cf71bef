"""Times of day."""

from __future__ import annotations

from vaak.text.reading.context import Context
from vaak.text.reading.joining import without_final_signs
from vaak.text.reading.quantities import mixed_fraction
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import WORD_END, Wording

_MERIDIEM = rf"[ ]?(?P<half>[AaPp])(?:\.[ ]?[Mm](?:\.(?!$))?|[Mm]){WORD_END}"
_HOUR_WORD = r"[ ]?(?P<word>«hour_words»(?:(?<=\.)|[\p{L}\p{M}]*+))"
_OFFSET = (
    r"(?P<offset>Z\b|(?P<sign>[+-])(?P<zone_hour>[01]\d):?(?P<zone_minute>[034][05])(?![:\d]))"
)
# The hour from which each of the forms in `patterns.am` and `patterns.pm` is used.
_DAYPARTS = {1: (0,), 2: (0, 4), 3: (0, 4, 8)}


@rule(rf"""(?<![\d:.])(?P<hour>2[0-4]|[01]?\d)(?:
    :(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d{{1,9}}+)?){_OFFSET}?)?(?![:.]?\d)(?:{_MERIDIEM})?
  | (?:\.(?P<minute>[0-5]\d))?{_MERIDIEM}
  | (?=[ ]?«typed_hour_words»)
  | (?P<dot>\.)(?P<minute>[0-5]\d)(?!\.?\d)
)(?:{_HOUR_WORD})?""")
def time_of_day(found: Match, context: Context) -> Proposal:
    wording, word = context.wording, found["word"]
    words = _clock(found, wording)
    if found["second"] and float(found["second"]):
        second = wording.number(found["second"].removeprefix("0"))
        words = wording.patterns.seconds.format(words, second)
    if found["half"] and (wording.is_english or not _has_daypart(found, context)):
        words = _with_half(words, found, wording)
    if found["offset"]:
        words += f", {_offset(found, wording)}"
    is_a_duration = bool(word) and word in wording.english.hour_words and found["dot"]
    seen = facts(
        marked=found["half"] or (word and not is_a_duration) or found["offset"],
        dotted=found["dot"],
        with_seconds=found["second"],
        padded=found["hour"][0] == "0" or (found["minute"] or "").startswith("0"),
        odd_minutes=int(found["minute"] or 0) % 5,
    )
    return Proposal(words, found.end(), seen, measure="time")


def _has_daypart(found: Match, context: Context) -> bool:
    return "near daypart" in context.clues(found.start(), found.end())


def _with_half(words: str, found: Match, wording: Wording) -> str:
    """Indian languages say "in the morning" or "at night", by the hour."""
    forms = (wording.patterns.am if found["half"] in "Aa" else wording.patterns.pm).split("|")
    hour = int(found["hour"]) % 12
    return forms[sum(hour >= first for first in _DAYPARTS[len(forms)]) - 1].format(words)


def _offset(found: Match, wording: Wording) -> str:
    universal = wording.letters("UTC")
    parts = [int(found[name] or 0) for name in ("zone_hour", "zone_minute")]
    if not any(parts):
        return universal
    sign = wording.patterns.plus if found["sign"] == "+" else wording.patterns.minus
    return " ".join([universal, sign, *(wording.number(part) for part in parts if part)])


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
        if word in wording.language.minutes_after:
            return wording.language.minutes_after[word].format(hours, minutes)
        if word not in wording.language.hour_words:
            return f"{hours} {minutes} {word}"
    if not minute:
        is_bare = found["half"] and wording.is_english  # Nobody says "five o'clock PM".
        return hours if is_bare else patterns.hour.format(wording.before_noun(hours))
    pattern = (patterns.hour_small_minute if minute < 10 else None) or patterns.hour_minute
    start, _, last_word = pattern.rpartition(" ")
    stem = without_final_signs(wording.stem(last_word))
    if "{" not in stem and found.string[found.end() : found.end() + 30].lstrip().startswith(stem):
        pattern = start  # The writer has the word for "minutes" too, with its ending.
    return pattern.format(wording.before_noun(hours), minutes)


def _as_people_say_it(hour: int, minute: int, wording: Wording) -> str:
    """Before the word for "o'clock", where "half past one" is the word for one and a half."""
    top, bottom = {15: (1, 4), 30: (1, 2), 45: (3, 4)}.get(minute, (0, 0))
    if 0 < hour < 12 and f"n {top}/{bottom}" in wording.language.fractions:
        return mixed_fraction(hour, top, bottom, wording)
    return " ".join(wording.number(part) for part in (hour, minute)[: 1 + bool(minute)])
