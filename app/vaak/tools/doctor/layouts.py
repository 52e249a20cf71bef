"""Ranks the prompt layouts by what the model says in each."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vaak.engines.snac_lm.layouts import layouts_like
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.findings import Finding
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tools.doctor.checks import TROUBLESHOOTING
from vaak.tools.doctor.listen import Audition, Clip, audition

# Takes are drawn at random, so a smaller lead than this share of them may be chance.
_CLEAR_LEAD = 0.15


@dataclass(frozen=True)
class Score:
    layout: str
    auditions: Sequence[Audition]

    @property
    def clips(self) -> list[Clip]:
        return [clip for each in self.auditions for clip in each.clips]

    @property
    def right(self) -> int:
        return sum(clip.right for clip in self.clips)

    @property
    def wrong(self) -> int:
        return sum(clip.wrong for clip in self.clips)

    @property
    def named(self) -> int:
        return sum(clip.says_speaker for clip in self.clips)

    def __str__(self) -> str:
        words = [clip for clip in self.clips if " " not in clip.text]
        rates = [each.error_rate for each in self.auditions if each.error_rate is not None]
        error = f", {statistics.mean(rates):.1%} error" if rates else ""
        return (
            f"{self.right} right and {self.wrong} wrong of {len(self.clips)} takes "
            f"({sum(clip.right for clip in words)} of {len(words)} single words right), "
            f"{self.named} say the speaker's name{error}"
        )


def one_voice_a_language(voices: Sequence[PresetVoice]) -> list[PresetVoice]:
    """With the genders in turn, so that both are heard."""
    languages = dict.fromkeys(voice.language for voice in voices)
    groups = ([voice for voice in voices if voice.language == code] for code in languages)
    return [group[number % len(group)] for number, group in enumerate(groups)]


async def score_layouts(
    synthesizer: Synthesizer, heard: Mapping[PresetVoice, Audition]
) -> list[Score]:
    """`heard` has the auditions in the layout in use, which are not spoken again."""
    scores = []
    for layout in layouts_like(next(iter(heard)).layout):
        auditions = []
        for voice in one_voice_a_language(list(heard)):
            if voice.layout == layout:
                auditions.append(heard[voice])
            else:
                label = f"{voice.id}, {layout} layout"
                auditions.append(await audition(synthesizer, replace(voice, layout=layout), label))
        scores.append(Score(layout, auditions))
    return scores


def rank_layouts(scores: Sequence[Score], in_use: str) -> Iterator[Finding]:
    """The best first, and last the line to set. A tie goes to the layout in use."""
    if len(scores) == 1:
        yield Finding("Layouts", f"{in_use} is the only one that this model can take")
        return
    failures = [each.failure for score in scores for each in score.auditions if each.failure]
    if failures:
        yield Finding("Layouts", f"not ranked: {failures[0]}", "problem", TROUBLESHOOTING)
        return
    ranked = sorted(scores, key=lambda s: (-s.right, s.wrong, s.named, s.layout != in_use))
    for place, score in enumerate(ranked, start=1):
        used = " (in use)" if score.layout == in_use else ""
        yield Finding(f"Layout {place}, {score.layout}{used}", str(score))
    yield _advice(ranked[0], next(score for score in scores if score.layout == in_use))


def _advice(best: Score, in_use: Score) -> Finding:
    line = f"VAAK_LAYOUT={best.layout}"
    if best.wrong == len(best.clips):
        return Finding("Layouts", "none gave a right take", "problem", TROUBLESHOOTING)
    if not best.right:
        detail = f"Whisper confirmed no take, so only faults count. {best.layout} had the fewest"
        return Finding("Layouts", detail, "note", f"Play them on the page before you set {line}")
    if best is in_use:
        return Finding("Layouts", f"none is better than the one in use, {line}")
    lead = max(best.right - in_use.right, in_use.wrong - best.wrong)
    if lead < _CLEAR_LEAD * len(best.clips):
        detail = f"{best.layout} is ahead, but by so little that it may be chance"
        return Finding("Layouts", detail, "note", f"If it is ahead in another run too, set {line}")
    return Finding("Layouts", f"{best.layout} is clearly the best", "note", f"Set {line}")
