"""From a passage as it was written to the words that its voice will say."""

from __future__ import annotations

from bisect import bisect_left
from functools import partial

import regex

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.options import Options
from vaak.synthesis.report import SpeechReport
from vaak.text.aksharas import INHERENT
from vaak.text.given_phonemes import GivenSpans, plain_words
from vaak.text.languages import languages
from vaak.text.ledger import LeaveOut
from vaak.text.lexicon import Lexicon
from vaak.text.mapped import MappedText, Span
from vaak.text.markup import latex
from vaak.text.markup.events import SayAs, Sounded
from vaak.text.normalize import spoken_form
from vaak.text.reading.memory import Memory
from vaak.text.reading.wording import wording
from vaak.text.romanised import in_latin_letters
from vaak.text.scripts import has_brahmic, outside, script_name
from vaak.text.segment import Delivery, Segment
from vaak.text.spelling import canonical_mapped, has_letter
from vaak.text.unreadable import has_letters_outside, is_sentence, runs_of
from vaak.text.written_names import as_people_write

MOST_GROWTH = 4
_CAPITALS = regex.compile(r"\b(?=[A-Z]*[AEIOUY])[A-Z]{2,}\b")
_IGNORED = "unsupported_option"
_LATIN_LETTER = regex.compile("[A-Za-z]")


class Pronouncer:
    def __init__(
        self, options: Options, lexicon: Lexicon, report: SpeechReport, leave_out: LeaveOut
    ) -> None:
        self._leave_out = leave_out
        self._options = options
        self._lexicon = lexicon
        self._report = report
        self._given = GivenSpans()
        self._names: list[Span] = []
        self._memory = Memory(report.choices)
        self._refusal: BadInput | None = None
        self._has_read_letters = self._has_told = False
        self._written_length = self._pronounced_length = 0

    def spoken(self, text: MappedText, delivery: Delivery) -> MappedText:
        """For text that `readable` gave."""
        if not self._options.normalize:
            return text.strip()
        # The words of a number are in the text's language, whose script the voice may lack.
        unreadable = outside(delivery.scripts)
        given = set(unreadable.findall(text.text))
        return self._in_words(text, delivery).sub(
            unreadable, lambda word: word[0] if word[0] in given else _romanised(word)
        )

    def _in_words(self, text: MappedText, delivery: Delivery) -> MappedText:
        language = languages().get(delivery.language)
        if not may_be_respelt(text, delivery):
            return spoken_form(as_people_write(text) if language else text, language, self._memory)
        from vaak.text.latin.respelling import respelling, unshouted  # numpy is slow to import.

        own = languages()[delivery.voice.language]
        text = as_people_write(unshouted(text, own.code)) if language else text
        found = respelling(text, self._memory.lead, own.code, self._given.has)
        if found.is_indian and own.code != "hi":
            message = f"The text seems to be {own.name} in Latin letters, so its words are guessed."
            self._report.warn_once("romanised_text", "guessed", message)
        return found.applied_to(spoken_form(found.written, language, self._memory))

    def readable(self, written: MappedText, delivery: Delivery) -> MappedText:
        """With its pronunciations, and no word in a script that the voice cannot read."""
        say_address = None
        if self._options.normalize:
            written = canonical_mapped(written)
        if self._options.normalize and delivery.language in languages():
            say_address = partial(_address_in_words, delivery)
        text = self._lexicon.apply(written, partial(self._give, delivery), say_address)
        text = self._with_marked_names(text, delivery)

        def is_written(word: regex.Match[str]) -> bool:
            return word[0] in written.text  # A pronunciation is the caller's own choice.

        def romanised(word: regex.Match[str]) -> str:
            return _romanised(word) if is_written(word) else word[0]

        text = text.sub(outside(delivery.scripts), romanised)
        unreadable = filter(is_written, outside(delivery.scripts).finditer(text.text))
        text = self._without(list(unreadable), text, delivery)
        self._count(len(written), len(text))
        return text

    def sounded(self, marked: Sounded, delivery: Delivery) -> MappedText:
        """The words that carry the phonemes. A voice that takes none says what was written."""
        if marked.doubt:
            self._report.warn_once("ambiguous_phonemes", "guessed", marked.doubt)
        elif not marked.ipa:
            self._report.warn_once(_IGNORED, "ignored", "Only IPA is read, so the word is said.")
        if marked.ipa and self._give(delivery, marked.span, marked.ipa):
            return plain_words(marked.written, marked.ipa, marked.span)
        return MappedText.standing_for(marked.written, marked.span)

    def said_as_asked(self, marked: SayAs, language: str) -> MappedText:
        from vaak.text.reading.say_as import say_as  # Its rules are slow to compile.

        written = marked.text
        if marked.kind == latex.KIND:
            return self._equation(written, language if language in languages() else "en")
        if language not in languages():
            return written
        if marked.kind == "name":
            self._names.append(written.span(0, len(written)))
            return written.sub(_CAPITALS, lambda word: word[0].title())
        words = say_as(marked.kind, marked.order, written.text, wording(language))
        return MappedText.standing_for(words, written.span(0, len(written)))

    def _equation(self, written: MappedText, language: str) -> MappedText:
        from vaak.text.maths.nodes import UnreadableEquation
        from vaak.text.maths.speech import spoken_equation  # Its parser is slow to import.
        from vaak.text.maths.vocabulary import vocabulary

        span = written.span(0, len(written))
        notice = vocabulary(language).patterns["unreadable"]
        if written.text.strip() == latex.UNREADABLE:  # The book's reader has listed it.
            return MappedText.standing_for(notice, span)
        try:
            return MappedText.standing_for(spoken_equation(written.text, wording(language)), span)
        except UnreadableEquation:
            self._leave_out(span, "equation")
            message = "An equation could not be read, so the voice says that it is left out."
            self._report.warn_once("unreadable_equation", "omitted", message)
            return MappedText.standing_for(notice, written.span(0, 0))

    def _with_marked_names(self, text: MappedText, delivery: Delivery) -> MappedText:
        """In Devanagari, as a pronunciation would give them, if the voice has a use for that."""
        has_a_use = delivery.takes_phonemes or delivery.needs_own_script
        if not (self._names and has_a_use) or outside(delivery.scripts).match(INHERENT):
            return text
        from vaak.text import names  # Its word lists are slow to import.

        def respelt(word: regex.Match[str]) -> str:
            start, end = text.span(*word.span())
            latest = bisect_left(self._names, (start + 1,))
            is_marked = latest and end <= self._names[latest - 1].end
            is_written = end - start == len(word[0]) and not self._given.has(Span(start, end))
            is_indian = is_marked and is_written and names.may_be_indian(word[0])
            return names.as_a_name(word[0].lower()) if is_indian else word[0]

        return text.sub(names.WORD, respelt)

    def with_phonemes(self, segment: Segment) -> Segment:
        segment = self._given.placed_in(segment)
        if self._given.were_lost:
            message = "Phonemes for only part of a number or an address are not used."
            self._report.warn_once(_IGNORED, "ignored", message)
        return segment

    def _give(self, delivery: Delivery, span: Span, ipa: str) -> bool:
        if delivery.takes_phonemes:
            self._given.add(span, ipa)
        else:
            message = f"{delivery.voice.model} takes no phonemes, so the written words are said."
            self._report.warn_once(_IGNORED, "ignored", message)
        return delivery.takes_phonemes

    def _count(self, written: int, pronounced: int) -> None:
        self._written_length += written
        self._pronounced_length += pronounced
        most = MOST_GROWTH * max(MAX_INPUT_CHARACTERS, self._written_length)
        if self._pronounced_length > most:
            message = f"pronunciations: they make the text over {most:,} characters."
            raise BadInput(message, param="pronunciations")

    def check_something_was_readable(self) -> None:
        if self._refusal and not self._has_read_letters:
            raise self._refusal

    def _without(
        self, words: list[regex.Match[str]], text: MappedText, delivery: Delivery
    ) -> MappedText:
        """A listener is told of a sentence that is left out, but not again for the next."""
        runs = runs_of(words)
        self._has_read_letters = self._has_read_letters or has_letters_outside(runs, text.text)
        parts, position = [], 0
        for run in runs:
            self._note_unreadable(script_name(text.text[run.start]), delivery)
            self._leave_out(text.span(*run), "unreadable")
            parts.append(text[position : run.start])
            self._has_told &= not has_letter(parts[-1].text)
            is_told = is_sentence(run, text.text) and not self._has_told
            self._has_told |= is_told
            place = text[run.start : run.end].span(0, 0)
            notice = f", {_notice(delivery)}, " if is_told else " "
            parts.append(MappedText.standing_for(notice, place))
            position = run.end
        self._has_told &= not has_letter(text.text[position:])
        return MappedText.join([*parts, text[position:]]) if parts else text

    def _note_unreadable(self, script: str, delivery: Delivery) -> None:
        cause = f"{delivery.voice.id} cannot read the {script} script"
        self._refusal = BadInput(
            f"input: {cause}. Choose a voice that can.", param="input", code="unreadable_text"
        )
        if self._options.strict:
            raise self._refusal
        self._report.warn_once(
            "unreadable_text", "omitted", f"{cause}, so those words are left out."
        )


def may_be_respelt(text: MappedText, delivery: Delivery) -> bool:
    return delivery.needs_own_script and _LATIN_LETTER.search(text.text) is not None


def _romanised(word: regex.Match[str]) -> str:
    return in_latin_letters(word[0]) if has_brahmic(word[0]) else word[0]


def _notice(delivery: Delivery) -> str:
    notice = languages().get(delivery.language, languages()["en"]).left_out
    return outside(delivery.scripts).sub(_romanised, notice)


def _address_in_words(delivery: Delivery, part: str) -> str:
    from vaak.text.reading.addresses import say_address  # Its rules are slow to compile.

    words = say_address(part, wording(delivery.language))
    return outside(delivery.scripts).sub(_romanised, words)
