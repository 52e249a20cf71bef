"""Speaks a few sentences in each voice, times them, and hears them back."""

from __future__ import annotations

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from tqdm import tqdm

from vaak.core import Voice
from vaak.doctor.checks import TROUBLESHOOTING, Finding
from vaak.errors import ModelUnavailable, VaakError
from vaak.hearing.compare import Verdict, is_wrong, verify
from vaak.options import Options
from vaak.pipeline.speech import Speech, faults_in
from vaak.studio import Studio
from vaak.text.languages import languages


@dataclass(frozen=True)
class Clip:
    text: str
    speech: Speech
    seconds: float
    verdict: Verdict


@dataclass
class Audition:
    label: str
    clips: list[Clip] = field(default_factory=list)
    failure: str | None = None

    def figures(self) -> dict[str, float | None]:
        if not (clips := self.clips):
            return {}
        rates = [c.verdict.error_rate for c in clips if c.verdict.error_rate is not None]
        first = statistics.median(c.speech.stats.time_to_first_audio or 0 for c in clips)
        speed = sum(c.speech.duration for c in clips) / sum(c.seconds for c in clips)
        return {
            "error_rate": round(statistics.mean(rates), 3) if rates else None,
            "guard_events": sum(len(c.speech.warnings) for c in clips),
            "first_audio_ms": round(1000 * first),
            "times_real_time": round(speed, 1),
        }

    @property
    def wrong_share(self) -> float:
        wrong = (is_wrong(clip.verdict, faults_in(clip.speech)) for clip in self.clips)
        return 1.0 if self.failure else statistics.mean(wrong)

    def finding(self) -> Finding:
        """Whisper errs too, so a voice is a problem only if most of what it said was wrong."""
        if self.failure:
            return Finding(self.label, self.summary(), "problem", TROUBLESHOOTING)
        if self.wrong_share > 0.5:
            remedy = "Play it on the page. If it sounds right, try a larger --asr-model."
            return Finding(self.label, self.summary(), "problem", remedy)
        if self.wrong_share or self.figures()["error_rate"] is None:
            return Finding(self.label, self.summary(), "note", "Play it on the page.")
        return Finding(self.label, self.summary())

    def summary(self) -> str:
        if self.failure or not (figures := self.figures()):
            return f"failed: {self.failure}"
        rate = figures["error_rate"]
        heard = (
            f"not verified ({self.clips[0].verdict.reason})"
            if rate is None
            else f"{rate:.1%} error"
        )
        return (
            f"{heard}, {figures['guard_events']} guard events, first audio in "
            f"{figures['first_audio_ms']} ms, {figures['times_real_time']}× real time"
        )


def sentences_for(voice: Voice) -> Sequence[str]:
    language = languages().get(voice.language, languages()["en"])
    return [*language.listening, language.sample]


async def audition(studio: Studio, voice: Voice, label: str) -> Audition:
    result = Audition(label)
    try:
        await studio.engine.prepare(voice)  # A download is no part of the timing.
        for text in tqdm(sentences_for(voice), label, unit="sentence", leave=False):
            started = time.perf_counter()  # Streamed, so that first audio is what a caller gets.
            speech = await studio.speak(text, Options(voice=voice.id), whole=False)
            seconds = time.perf_counter() - started
            spoken = " ".join(segment.text for segment in speech.segments)
            try:
                verdict = await verify(studio.ear, speech.samples, spoken, voice.language)
            except ModelUnavailable as error:  # Whisper's trouble is not the voice's.
                verdict = Verdict("not verified", reason=str(error))
            result.clips.append(Clip(text, speech, seconds, verdict))
    except VaakError as error:
        result.failure = str(error)
    return result
