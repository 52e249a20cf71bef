"""A script, as the phrases that are spoken, kept and checked one by one.

A phrase is a sentence, so an edit to one sentence changes no other phrase.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from vaak.core import Voice
from vaak.errors import BadInput
from vaak.options import Options
from vaak.studio import Studio
from vaak.text.markup import PARAGRAPH
from vaak.text.segments import TINY
from vaak.text.spelling import canonical

SENTENCE_PAUSE, PARAGRAPH_PAUSE = 0.2, 0.8
_VOICE_LINE = regex.compile(
    r"^\h*(?:\[|<!--)\h*voice\h*[:=]([^\]\n]*?)(?:\]|-->)\h*$",
    regex.IGNORECASE | regex.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Phrase:
    """`key` changes with anything that would change the sound. `pause` comes before it."""

    written: str
    spoken: str
    options: Options
    language: str
    pause: float
    key: str


async def phrases_of(script: str, studio: Studio, options: Options) -> list[Phrase]:
    """Every voice is found here, so a misspelt one stops the run before anything is spoken."""
    script = regex.sub(r"\r\n?", "\n", script)
    parts = _VOICE_LINE.split(script)
    names = [options.voice, *(name.strip(" \t\"'“”") for name in parts[1::2])]
    phrases: list[Phrase] = []
    for name, text in zip(names, parts[::2], strict=True):
        asked = options.model_copy(update={"voice": name})
        voice = await studio.voice_for(asked, text)
        phrases += _section(text, voice, asked.model_copy(update={"voice": voice.id}), studio)
    if not phrases:
        raise BadInput("The script has no words to speak.")
    return phrases


def _section(text: str, voice: Voice, options: Options, studio: Studio) -> Iterator[Phrase]:
    card, reference = studio.card, voice.reference
    source = (reference.frames, reference.transcript) if reference else voice.speaker
    sound = (
        card.repository,
        card.codec,
        "svara" if reference else voice.layout,  # Cloning has one layout.
        card.sampling,
        source,
        options.speed,
        options.seed,
    )
    styled: dict[str | None, Options] = {}
    for written, style, pause in _sentences(studio.script(voice, options).written(text)):
        if style not in styled:
            styled[style] = options.model_copy(update={"style": style})
        spoken = " ".join(each.text for each in studio.script(voice, styled[style]).whole(written))
        if spoken:
            key = hashlib.sha256(repr((sound, spoken, style)).encode()).hexdigest()
            yield Phrase(written, spoken, styled[style], voice.language, pause, key)


def _sentences(items: Iterator[tuple[str, str | None]]) -> list[tuple[str, str | None, float]]:
    """A tiny sentence joins its neighbour, but only within a paragraph."""
    sentences: list[tuple[str, str | None, float]] = []
    pause = PARAGRAPH_PAUSE
    for words, style in items:
        if words == PARAGRAPH:
            pause = PARAGRAPH_PAUSE
            continue
        words = canonical(words).strip()
        if pause == SENTENCE_PAUSE and sentences[-1][1] == style:
            before, _, its_pause = sentences[-1]
            if min(len(before), len(words)) < TINY and len(before) < 200:
                stop = "," if before[-1].isalnum() else ""
                sentences[-1] = f"{before}{stop} {words}", style, its_pause
                continue
        sentences.append((words, style, pause))
        pause = SENTENCE_PAUSE
    return sentences
