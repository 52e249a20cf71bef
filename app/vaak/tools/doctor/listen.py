"""Speaks a few texts in a voice, times them, and hears them back."""

from __future__ import annotations

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from tqdm import tqdm

from vaak.asr.compare import Verdict, verify
from vaak.core import Fault, Voice
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.errors import GenerationFailed, ModelUnavailable, VaakError
from vaak.findings import Finding
from vaak.options import Options
from vaak.synthesis.planner import Planner
from vaak.synthesis.source import WholeText
from vaak.synthesis.speech import Speech
from vaak.synthesis.synthesizer import Synthesizer
from vaak.text.languages import languages
from vaak.tools.doctor.checks import TROUBLESHOOTING
from vaak.tools.doctor.slips import repeats_a_word, says_speaker

_NO_SPEECH = [f"generation_{fault}" for fault in get_args(Fault)]


@dataclass(frozen=True)
class Clip:
    """One take. It has no `speech` if every try was broken."""

    text: str
    speech: Speech | None
    seconds: float
    verdict: Verdict
    says_speaker: bool = False
    repeats: bool = False

    @property
    def wrong(self) -> bool:
        if self.speech is None or self.says_speaker or self.repeats:
            return True
        # A take that was said again is still a sign of a wrong layout.
        return self.was_retried or self.verdict.status == "failed"

    @property
    def was_retried(self) -> bool:
        warnings = self.speech.warnings if self.speech else []
        return any(warning.action == "retried" for warning in warnings)

    @property
    def right(self) -> bool:
        """A take that Whisper cannot judge may be neither right nor wrong."""
        return self.verdict.status == "passed" and not self.wrong

    @property
    def result(self) -> str:
        if self.speech is None:
            return "no whole take"
        if self.was_retried:
            return "broke, and was said again"
        if self.says_speaker:
            return "says the speaker's name"
        return "repeats a word" if self.repeats else self.verdict.status


@dataclass
class Audition:
    label: str
    clips: list[Clip] = field(default_factory=list)
    failure: str | None = None

    @property
    def error_rate(self) -> float | None:
        rates = [c.verdict.error_rate for c in self.clips if c.verdict.error_rate is not None]
        return statistics.mean(rates) if rates else None

    def finding(self) -> Finding:
        """Whisper errs too, so a voice is a problem only if most of what it said was wrong."""
        wrong = sum(clip.wrong for clip in self.clips)
        if self.failure or not any(clip.speech for clip in self.clips):
            return Finding(self.label, self.summary(), "problem", TROUBLESHOOTING)
        if wrong > len(self.clips) / 2:
            remedy = "Play it on the page. If it sounds right, try a larger --asr-model."
            return Finding(self.label, self.summary(), "problem", remedy)
        if wrong or self.error_rate is None:
            return Finding(self.label, self.summary(), "note", "Play it on the page.")
        return Finding(self.label, self.summary())

    def summary(self) -> str:
        spoken = [(clip.speech, clip.seconds) for clip in self.clips if clip.speech]
        if self.failure or not spoken:
            return f"failed: {self.failure or 'the model gave no whole take'}"
        if self.error_rate is None:
            reason = next(clip.verdict.reason for clip in self.clips if clip.speech)
            parts = [f"not verified ({reason})"]
        else:
            parts = [f"{self.error_rate:.1%} error"]
        if named := sum(clip.says_speaker for clip in self.clips):
            parts.append(f"{named} of {len(self.clips)} takes say the speaker's name")
        events = sum(len(speech.warnings) for speech, _ in spoken) + len(self.clips) - len(spoken)
        first = statistics.median(speech.stats.time_to_first_audio or 0 for speech, _ in spoken)
        speed = sum(speech.duration for speech, _ in spoken) / sum(took for _, took in spoken)
        parts += [
            f"{events} guard events",
            f"first audio in {1000 * first:.0f} ms",
            f"{speed:.1f}× real time",
        ]
        return ", ".join(parts)


def texts_for(voice: Voice) -> Sequence[str]:
    """A token model also gets single words, on which a wrong layout shows soonest."""
    language = languages().get(voice.language, languages()["en"])
    words = language.listening_words if isinstance(voice, PresetVoice) else []
    return [*language.listening, language.sample, *words]


async def audition(synthesizer: Synthesizer, voice: Voice, label: str) -> Audition:
    result = Audition(label)
    try:
        # A download is no part of the timing.
        await synthesizer.registry.model_of(voice).prepare(voice)
        for text in tqdm(texts_for(voice), label, unit="take", leave=False):
            result.clips.append(await _take(synthesizer, voice, text))
    except VaakError as error:
        result.failure = str(error)
    return result


async def _take(synthesizer: Synthesizer, voice: Voice, text: str) -> Clip:
    preview = synthesizer.request(WholeText(text), Options(voice=voice.id, model=voice.model))
    planned = await Planner(preview, downloads=True).all_segments()
    # The voice may be a preset in another layout, which no name would find.
    segments = [replace(s, delivery=replace(s.delivery, voice=voice)) for s in planned]
    started = time.perf_counter()
    try:
        # With a listener, so that first audio is what a caller gets.
        speech = await synthesizer.render(synthesizer.request(WholeText(text), Options()), segments)
    except GenerationFailed as error:
        if error.code not in _NO_SPEECH:
            raise
        return Clip(text, None, 0, Verdict("failed", reason=str(error)))
    seconds = time.perf_counter() - started
    spoken = " ".join(segment.text for segment in speech.segments)
    try:
        verdict = await verify(synthesizer.transcriber, speech.samples, spoken, voice.language)
    except ModelUnavailable as error:  # Whisper's trouble is not the voice's.
        verdict = Verdict("not verified", reason=str(error))
    # Only a token model has the name in its prompt.
    if not (isinstance(voice, PresetVoice) and voice.speaker):
        return Clip(text, speech, seconds, verdict)
    named = says_speaker(voice.speaker, spoken, verdict.heard)
    return Clip(text, speech, seconds, verdict, named, repeats_a_word(spoken, verdict.heard))
