"""What is dubbed of each caption: not its sounds, lyrics or speaker, or a line shown again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import regex

from vaak.books.book import Book, Omission, Reading, Reason, Unreadable
from vaak.books.subtitles.captions import LATEST_SECONDS, Caption, captions_in
from vaak.books.subtitles.lyrics import remove_lyrics
from vaak.books.subtitles.sentences import in_sentences
from vaak.core import TimedText
from vaak.decoding import read_user_text
from vaak.text.given_phonemes import IPA_SIGN, SURELY_IPA
from vaak.text.markup.escapes import escaped

# These are the only way to cast a dub, or to mend how a word of it is said.
_CONTROL = rf"""\[\ ?(?i:(?:voice|cast)\ ?[:=][^\[\]]{{1,200}}
      | pause(?:\ ?[:=\d][^\[\]]{{0,40}})?\ ?)\](?!\()
    | \[[^\[\]]{{1,200}}\]\(/{SURELY_IPA}[^/]{{1,400}}/\)
    | \[\[(?=[^\[\]]{{0,400}}?{IPA_SIGN})[^\[\]]{{1,400}}\]\]"""
_CONTROLS = regex.compile(f"({_CONTROL})", regex.VERBOSE)
_NOISE = r"""(?i:(?:\w+\ ){0,2}(?:music|applause|laughter|inaudible|संगीत
    |(?:laugh|chuckl|sigh|gasp|cough|groan|sobb?|scream|whisper)(?:e?s|ing))(?:\ play(?:s|ing))?)"""
# Captions put a sound in brackets that stand apart from any sentence. Other brackets are speech.
_SOUND = regex.compile(
    rf"""(?:{_CONTROL})(*SKIP)(*FAIL)
    | (?<=(?:^|\n|[.!?।♪\])]\ ?)[-–>\ ]{{0,4}}) \[(?=[^\[\]]*\p{{L}}{{2}})[^\[\]]{{1,200}}\]
      (?::|(?!\ ?[\p{{Ll}}\](,.]))
    | (?<=(?:^|\n[-–>]|[.!?।♪\])]\s)[-–>\ ]{{0,4}}) \((?=[^()]*\p{{L}}{{2}})[^()\d.!?।]{{1,60}}\)
      (?::|(?!\ ?[\p{{Ll}},.]))
    | \[\ ?{_NOISE}\ ?\] | \(\ ?{_NOISE}\ ?\) | [♪♫]\ ?{_NOISE}\ ?[♪♫] | \*\ ?{_NOISE}\ ?\*""",
    regex.VERBOSE,
)
_TURN = r"(?:>>+|[-–—](?![\d-]))"
_LABEL = regex.compile(
    rf"(?m)^ *(?P<turn>{_TURN})? *(?P<name>[\p{{Lu}}\p{{Lo}}][\w.'’]*(?: [\w.'’#]+){{0,2}})"
    r" ?(?:\([^()]*\))?:(?:\s+|$)"
)
_NOT_A_NAME = regex.compile(
    r"(?i)\b(?:do|don['’]t|not|no|never|always|stop|warning|caution|danger|important|note|notice"
    r"|remember|step|tip|rule|example|question|answer|total|चेतावनी|सावधान|ध्यान|नोट)\b"
)
_SIGNS = regex.compile(rf"(?m)^ *{_TURN} *")
_NOTES = regex.compile("[♪♫]")
_MOST_ROLLING_LINES, _LONGEST_ROLLING_GAP = 8, 0.5


def read(path: Path, reading: Reading) -> Book:
    captions = captions_in(read_user_text(path), is_vtt=path.suffix.lower() == ".vtt")
    _say_once(captions)
    if reading.leaves_out(Reason.SPEAKER_LABEL):
        speakers = _speakers(captions)
        _remove(captions, _LABEL, Reason.SPEAKER_LABEL, lambda label: label["name"] in speakers)
    if reading.leaves_out(Reason.SOUND_CAPTION):
        _remove(captions, _SOUND, Reason.SOUND_CAPTION)
    if reading.leaves_out(Reason.LYRICS):
        remove_lyrics(captions)
    duration = max((each.end for each in captions if each.end <= LATEST_SECONDS), default=0)
    spoken, left_out_last = _spoken(captions)
    cues: list[TimedText] = []
    left_out: list[Omission] = []
    place = 0
    for caption in in_sentences(spoken):
        left_out += (replace(each, span=(place, place)) for each in caption.left_out)
        cues.append(TimedText(_as_script(caption.text), caption.start, caption.end))
        place += len(cues[-1].text) + len("\n\n")
    text = "\n\n".join(cue.text for cue in cues)
    left_out += (replace(each, span=(len(text), len(text))) for each in left_out_last)
    return Book(text, cues=tuple(cues), left_out=tuple(left_out), duration=duration)


def _spoken(captions: list[Caption]) -> tuple[list[Caption], list[Omission]]:
    """Those with words, each with all that was left out since the last; and what follows them."""
    spoken: list[Caption] = []
    waiting: list[Omission] = []
    for caption in captions:
        waiting += caption.left_out
        if not any(map(str.isalnum, caption.text)):
            continue
        if not caption.start < caption.end <= LATEST_SECONDS:
            raise Unreadable(
                f"has a cue at {caption.start:g} s that ends before it starts, or after 24 hours"
            )
        spoken.append(replace(caption, text=_NOTES.sub("", caption.text), left_out=waiting))
        waiting = []
    if not spoken:
        has_lyrics = any(each.reason is Reason.LYRICS for each in waiting)
        remedy = ". To dub its lyrics, give --keep-all" if has_lyrics else ""
        raise Unreadable(f"has no words to speak in its cues{remedy}")
    return spoken, waiting


def _as_script(text: str) -> str:
    pieces = _CONTROLS.split(" ".join(_SIGNS.sub("", text).split()))
    return "".join(piece if number % 2 else escaped(piece) for number, piece in enumerate(pieces))


def _remove(
    captions: list[Caption],
    pattern: regex.Pattern[str],
    reason: Reason,
    is_one: Callable[[regex.Match[str]], bool] = bool,
) -> None:
    for caption in captions:
        for found in filter(is_one, pattern.finditer(caption.text)):
            caption.omit(reason, found[0])
        caption.text = pattern.sub(lambda each: "" if is_one(each) else each[0], caption.text)


def _speakers(captions: list[Caption]) -> set[str]:
    """Words before a colon are a label only where the file shows that people take turns."""
    labels = [
        found
        for caption in captions
        for found in _LABEL.finditer(caption.text)
        if not _NOT_A_NAME.search(found["name"])
        and not regex.match(r"[\p{Ll}\d₹$]", caption.text, pos=found.end())
    ]
    counts = Counter(label["name"] for label in labels)
    turns = [name for name, _ in groupby(label["name"] for label in labels)]
    is_dialogue = len(turns) > len(counts)  # Someone speaks again after another.

    def is_speaker(label: regex.Match[str]) -> bool:
        name = label["name"]
        if name.isupper():
            return bool(label["turn"]) or is_dialogue or counts[name] > 2
        return is_dialogue and counts[name] > 1

    return {label["name"] for label in labels if is_speaker(label)}


def _say_once(captions: list[Caption]) -> None:
    """Rolling captions show each line again above the next. Elsewhere, a repeat is meant."""
    repeated = [0, *(_repeated(before, caption) for before, caption in pairwise(captions))]
    goes_on = sum(0 < length < len(c.text) for length, c in zip(repeated, captions, strict=True))
    if goes_on < max(2, len(captions) / 4):
        return
    said = captions[0]
    for length, caption in zip(repeated, captions, strict=True):
        caption.omit(Reason.REPEATED_CAPTION, caption.text[:length])
        caption.text = caption.text[length:].strip()
        if caption.text:
            said = caption
        elif length:
            said.end = caption.end


def _repeated(before: Caption, caption: Caption) -> int:
    """The length of the last lines of `before` with which `caption` begins."""
    if caption.start - before.end > _LONGEST_ROLLING_GAP:
        return 0
    text, lines = caption.text, before.text.split("\n")[-_MOST_ROLLING_LINES:]
    endings = ("\n".join(lines[first:]) for first in range(len(lines)))
    shown = (e for e in endings if text.startswith(e) and not text[len(e) :][:1].strip())
    return len(next(shown, ""))
