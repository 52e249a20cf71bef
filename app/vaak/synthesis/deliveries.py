"""Who speaks, in what language and style, as a text's tags change it."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace

import regex

from vaak.core import Voice
from vaak.errors import BadInput, ModelUnavailable
from vaak.options import LOUDEST_DB, MOST_SEMITONES, Options
from vaak.synthesis.request import Request
from vaak.synthesis.voice_notices import VoiceNotices
from vaak.text.languages import Language, find_language, language_of_script, languages
from vaak.text.markup.events import (
    CastMember,
    Control,
    LanguageChange,
    ProsodyChange,
    Restore,
    StyleChange,
    VoiceChange,
)
from vaak.text.markup.styles import NEUTRAL
from vaak.text.normalize import is_english_sentence
from vaak.text.reading.memory import REACH
from vaak.text.scripts import INDIAN_WORD, outside, scripts_of
from vaak.text.segment import Delivery, Passage
from vaak.text.spelling import has_indic

MOST_VOICES = 50
DEEPEST_NESTING = 50
_TO_READ = regex.compile(r"\d|[A-Z]{2}|[@&%\p{Sc}]")
_ENOUGH_WORDS = regex.compile(r"(?:\b[A-Za-z]?[a-z]++\b.{0,20}?){3}")
_LATIN_WORD = regex.compile("[A-Za-z]+")


class Deliveries:
    """Follows one text. `current` is there once it has been started.

    With `downloads`, each voice is fetched as it is met, or else a stand-in.
    If it `foresees`, the same choice is made, and no weights are fetched.
    """

    def __init__(
        self, request: Request, style: str | None, *, downloads: bool, foresees: bool
    ) -> None:
        self._source = request.source
        self._options = request.options
        self._router = request.router
        self._report = request.report
        self._notices = VoiceNotices(request)
        self._default_style = style
        self._downloads = downloads
        self._foresees = foresees
        self._outer: list[tuple[Options, Delivery, float]] = []
        self._cast_speed = 1.0
        self._cast: dict[str, CastMember] = {}
        self._names: set[str] = set()
        self._voices: set[str] = set()
        self._earlier = ""
        self._is_in_a_sentence = False

    async def start(self) -> Delivery:
        self.current = await self._route(
            await self._source.sample(patient=self._router.follows_text(self._options))
        )
        return self.current

    async def apply(self, control: Control) -> Delivery:
        match control:
            case StyleChange():
                self.current = replace(self.current, style=self._style(control.style))
            case ProsodyChange():
                self._change_prosody(control)
            case CastMember():
                self._count(control)
                await self._router.find_voice(control.voice)
                self._cast[control.name.casefold()] = control
            case VoiceChange():
                await self._change_voice(control)
            case LanguageChange():
                await self._change_language(control)
            case Restore() if self._outer:
                self._options, self.current, self._cast_speed = self._outer.pop()
        return self.current

    async def suited_to(self, passage: Passage) -> Delivery:
        """Its own delivery, unless the whole of it is in another language than its voice's."""
        delivery, text = passage.delivery, passage.text.text
        written = _other_script(passage)
        if written and _is_foreign(text, written, delivery):
            self.check_strictly(passage)
            delivery = await self._in_language(delivery, written.code)
        elif not written and await self._is_english(text, delivery):
            await self._warm_up("en")
            delivery = replace(delivery, language="en")
        self._earlier = self._telling(text)[-REACH:]
        self._is_in_a_sentence = passage.is_first_clause
        return self._honoured(delivery)

    def check_strictly(self, passage: Passage) -> None:
        """A strict request is refused if another voice would have to say this."""
        delivery, voice = passage.delivery, passage.delivery.voice
        if not self._options.strict or voice.reference:
            return
        written = _other_script(passage)
        if not (written and _is_foreign(passage.text.text, written, delivery)):
            return
        if self._router.counterpart(voice, written.code, self._options) == voice:
            self._notices.no_voice(voice, written.code)
        message = (
            f"input: {voice.id} does not speak {written.name}, and the request is strict. "
            "Name a voice for that part with a [voice: …] tag."
        )
        raise BadInput(message, param="input", code="voice_changed")

    def _telling(self, text: str) -> str:
        """What tells a passage's language: its whole sentence, or the last if it is too short."""
        if self._is_in_a_sentence:
            return f"{self._earlier} {text}"
        is_short = not has_indic(text) and not _ENOUGH_WORDS.search(text)
        return self._earlier if is_short and self._earlier else text

    async def _is_english(self, text: str, delivery: Delivery) -> bool:
        """With something in it that an Indian language would read in its own way."""
        is_indian = delivery.language != "en" and delivery.language in languages()
        if delivery.is_language_asked or not is_indian or not _TO_READ.search(text):
            return False
        text = self._telling(text)
        if has_indic(text):
            return False
        return await asyncio.to_thread(is_english_sentence, text, delivery.language)

    async def _in_language(self, delivery: Delivery, language: str) -> Delivery:
        """By a voice of the same gender. If none can be had, the voice says it as best it can."""
        voice = delivery.voice
        if not voice.reference:
            wanted = self._router.counterpart(voice, language, self._options)
            if wanted.language != language:
                self._notices.no_voice(voice, language)
            with suppress(ModelUnavailable):
                voice = await self._available(wanted)
        if voice != delivery.voice:
            cause = f"{delivery.voice.id} does not speak {languages()[language].name}"
            self._report.warn_once("voice_changed", "replaced", f"{cause}, so {voice.id} does.")
        return _with_manner(await self._delivery(voice, language), delivery, delivery.style)

    def _honoured(self, delivery: Delivery) -> Delivery:
        model = self._router.model_of(delivery.voice)
        # A model that is given the instructions reads for itself the style that they name.
        is_instructed = "instructions" in model.backend.options_type.model_fields and (
            delivery.style == self._default_style and not self._options.style
        )
        if delivery.style and delivery.style not in model.card.styles and not is_instructed:
            self._ignore(f"{model.name} has no style {delivery.style}")
        for name in self._options.given_engine_options:
            if name not in model.backend.options_type.model_fields:
                self._ignore(f"{model.name} has no option {name}")
        if delivery.pitch and not model.capabilities.takes_pitch:
            self._ignore(f"{model.name} cannot change its pitch")
            return replace(delivery, pitch=0.0)
        return delivery

    def _ignore(self, cause: str) -> None:
        self._report.warn_once("unsupported_option", "ignored", f"{cause}, so that is ignored.")

    def _change_prosody(self, change: ProsodyChange) -> None:
        self._enter()
        for name in change.ignored:
            self._ignore(f"A <prosody> has a {name} that Vaak cannot read")
        pitch = self.current.pitch + change.semitones
        if abs(pitch) > MOST_SEMITONES:
            self._ignore(f"A <prosody> moves the pitch by more than {MOST_SEMITONES} semitones")
        self.current = replace(
            self.current,
            speed=self.current.speed * change.speed,
            pitch=max(-MOST_SEMITONES, min(pitch, MOST_SEMITONES)),
            volume=min(self.current.volume + change.decibels, LOUDEST_DB),
        )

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
        self._cast_speed, earlier = member.speed, self._cast_speed
        routed = _with_manner(routed, self.current, routed.style)
        self.current = replace(routed, speed=routed.speed / earlier * member.speed)

    async def _change_language(self, change: LanguageChange) -> None:
        self._enter()
        try:
            code = find_language(change.tag or "").code
        except BadInput:
            return  # A language that we have no words for. The text is still spoken.
        self._options = self._options.model_copy(update={"language": change.tag})
        if self.current.voice.reference:
            self.current = replace(self.current, language=code, is_language_asked=True)
        else:
            routed = await self._route(await self._source.sample(change.position))
            self.current = _with_manner(routed, self.current, self.current.style)

    def _enter(self) -> None:
        if len(self._outer) >= DEEPEST_NESTING:
            message = f"input: tags may be nested {DEEPEST_NESTING} deep at most."
            raise BadInput(message, param="input")
        self._outer.append((self._options, self.current, self._cast_speed))

    async def _route(self, sample: str) -> Delivery:
        voice, language = await self._router.route(self._options, sample)
        if not self._outer:  # A tag's language is only a hint.
            self._router.check_language(self._options, voice)
        if not voice.reference:
            if voice.language != language and self._router.follows_text(self._options):
                self._notices.no_voice(voice, language)
            self._notices.chosen(voice, self._options)
            try:
                voice = await self._available(voice)
            except ModelUnavailable:
                if self._downloads:
                    raise
                # How the text is read can still be shown.
                message = f"{voice.model}'s {voice.id} cannot be downloaded, so speech would fail."
                self._report.warn_once("voice_unavailable", "kept", message)
        return await self._delivery(voice, language)

    async def _delivery(self, voice: Voice, language: str) -> Delivery:
        model = self._router.model_of(voice)
        scripts = model.backend.scripts(voice)
        if self._options.language:  # The caller has asked for its words, whatever the voice.
            scripts |= scripts_of(language)
        is_indian = voice.language != "en" and voice.language in languages()
        await self._warm_up(language)
        return Delivery(
            voice=voice,
            language=language,
            style=self._style(None),
            longest_segment=model.segment_limit(voice, self._options),
            scripts=scripts,
            needs_own_script=is_indian and not model.capabilities.reads_romanised,
            takes_phonemes=model.capabilities.takes_phonemes,
            is_language_asked=bool(self._options.language),
            pitch=self._options.pitch,
            volume=self._options.volume,
        )

    async def _warm_up(self, language: str) -> None:
        if self._downloads or self._router.is_shared:  # Otherwise there is no stream to hold up.
            await self._router.warm_up(language)

    async def _available(self, wanted: Voice) -> Voice:
        if not (self._downloads or self._foresees):
            return wanted
        voice = await self._router.available(wanted, self._options, downloads=self._downloads)
        if voice.model != wanted.model:
            self._notices.stood_in(voice, wanted)
        return voice

    def _style(self, tagged: str | None) -> str | None:
        style = tagged or self._default_style
        return None if style == NEUTRAL else style


def _with_manner(routed: Delivery, earlier: Delivery, style: str | None) -> Delivery:
    manner = {name: getattr(earlier, name) for name in ("speed", "pitch", "volume")}
    return replace(routed, style=style, **manner)


def _other_script(passage: Passage) -> Language | None:
    """The language that its script suggests, if it has letters that its voice's language lacks."""
    own, text = languages().get(passage.delivery.voice.language), passage.text.text
    return language_of_script(text) if own and outside(scripts_of(own.code)).search(text) else None


def _is_foreign(text: str, written: Language, delivery: Delivery) -> bool:
    """A name or a quoted word is not enough, and nor is a language that the caller asked for."""
    own = languages()[delivery.voice.language]
    asked = languages().get(delivery.language) if delivery.is_language_asked else None
    if written.script in (own.script, asked and asked.script):
        return False
    indian, latin = len(INDIAN_WORD.findall(text)), len(_LATIN_WORD.findall(text))
    return indian > latin and (indian > 1 or not latin)
