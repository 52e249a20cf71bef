"""Who speaks, in what language and style, as a text's tags change it."""

from __future__ import annotations

import re
from dataclasses import replace

from vaak.core import Voice
from vaak.errors import BadInput
from vaak.models.router import Router
from vaak.options import Options
from vaak.synthesis.report import SpeechReport
from vaak.synthesis.source import TextSource
from vaak.text.languages import find_language
from vaak.text.markup.events import (
    CastMember,
    Control,
    LanguageChange,
    Restore,
    StyleChange,
    VoiceChange,
)
from vaak.text.markup.styles import NEUTRAL
from vaak.text.scripts import scripts_of
from vaak.text.segment import Delivery

MOST_VOICES = 50
DEEPEST_NESTING = 50
_LATIN_LETTER = re.compile("[A-Za-z]")


class Deliveries:
    """Follows one text. `current` is there once it has been started.

    With `downloads`, each voice is fetched as it is met, or else a stand-in.
    """

    def __init__(
        self,
        source: TextSource,
        options: Options,
        router: Router,
        style: str | None,
        report: SpeechReport,
        *,
        downloads: bool,
    ) -> None:
        self._source = source
        self._options = options
        self._router = router
        self._default_style = style
        self._report = report
        self._downloads = downloads
        self._outer: list[tuple[Options, Delivery]] = []
        self._cast: dict[str, CastMember] = {}
        self._names: set[str] = set()
        self._voices: set[str] = set()

    async def start(self) -> Delivery:
        self.current = await self._route(
            await self._source.sample(patient=self._router.follows_text(self._options))
        )
        return self.current

    async def apply(self, control: Control) -> Delivery:
        match control:
            case StyleChange():
                self.current = replace(self.current, style=self._style(control.style))
            case CastMember():
                self._count(control)
                await self._router.find_voice(control.voice)
                self._cast[control.name.casefold()] = control
            case VoiceChange():
                await self._change_voice(control)
            case LanguageChange():
                await self._change_language(control)
            case Restore() if self._outer:
                self._options, self.current = self._outer.pop()
        return self.current

    def _count(self, member: CastMember) -> None:
        """One name may be cast again and again, as other voices."""
        self._names.add(member.name.casefold())
        self._voices.add(member.voice.casefold())
        if max(len(self._names), len(self._voices)) > MOST_VOICES:
            raise BadInput(f"input: a text may name {MOST_VOICES} voices at most.", param="input")

    async def _change_voice(self, change: VoiceChange) -> None:
        member = self._cast.get(change.name.casefold()) or CastMember(change.name, change.name, 1.0)
        self._count(member)
        if change.is_scoped:
            self._enter()
        named = {"voice": member.voice, "reference_audio": None, "reference_transcript": None}
        self._options = self._options.model_copy(update=named)
        routed = await self._route(await self._source.sample(change.position))
        self.current = replace(routed, speed=member.speed)

    async def _change_language(self, change: LanguageChange) -> None:
        self._enter()
        try:
            code = find_language(change.tag or "").code
        except BadInput:
            return  # A language that we have no words for. The text is still spoken.
        self._options = self._options.model_copy(update={"language": code})
        if self.current.voice.reference:
            self.current = replace(self.current, language=code)
        else:
            routed = await self._route(await self._source.sample(change.position))
            self.current = replace(routed, style=self.current.style, speed=self.current.speed)

    def _enter(self) -> None:
        if len(self._outer) >= DEEPEST_NESTING:
            message = f"input: <voice> and <lang> may be nested {DEEPEST_NESTING} deep at most."
            raise BadInput(message, param="input")
        self._outer.append((self._options, self.current))

    async def _route(self, sample: str) -> Delivery:
        voice, language = await self._router.route(self._options, sample)
        if self._downloads and not voice.reference:
            voice = await self._available(voice)
        model = self._router.model_of(voice)
        scripts = model.backend.scripts(voice)
        if self._options.language:  # The caller has asked for its words, whatever the voice.
            scripts |= scripts_of(language)
        needs_devanagari = voice.language == "hi" and not model.backend.reads_latin_hindi
        whole_text = self._source.whole_text
        may_have_latin = whole_text is None or _LATIN_LETTER.search(whole_text) is not None
        if self._downloads or self._router.is_shared:  # Otherwise there is no stream to hold up.
            await self._router.warm_up(language, needs_devanagari and may_have_latin)
        longest = model.segment_limit(voice, self._options.sampling)
        return Delivery(voice, language, self._style(None), longest, scripts, needs_devanagari)

    async def _available(self, wanted: Voice) -> Voice:
        voice = await self._router.available(wanted, self._options)
        if voice.model != wanted.model:
            message = (
                f"{wanted.model}'s {wanted.id} cannot be downloaded, so {voice.model}'s speaks."
            )
            self._report.warn_once("voice_unavailable", "replaced", message)
        return voice

    def _style(self, tagged: str | None) -> str | None:
        style = tagged or self._default_style
        return None if style == NEUTRAL else style
