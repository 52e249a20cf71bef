"""Which chosen take each phrase of today's script plays, and which takes are not played."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from vaak.core import Samples
from vaak.errors import BadInput, ModelUnavailable
from vaak.models.registry import Registry
from vaak.narration.chosen import Anchor, ChosenTake, ChosenTakes, Performer, Wording
from vaak.narration.editions import Edition, Revision
from vaak.narration.phrases import Phrase, Script
from vaak.narration.takes import TakeInfo
from vaak.options import Options
from vaak.synthesis.sound import utterance_of


@dataclass(frozen=True)
class Unused:
    """`reason` is sentence_gone, another_voice, unmatched or broken."""

    take: int
    reason: str
    text: str | None


def edition_of(script: Script) -> Edition:
    paragraphs: list[list[str]] = []
    cue = None
    for sentence in script.sentences:
        if not paragraphs or sentence.opens_paragraph or sentence.cue != cue:
            paragraphs.append([])
        paragraphs[-1].append(" ".join(sentence.written.split()))
        cue = sentence.cue
    return Edition(paragraphs)


class Choices:
    """One run's view of a script's chosen takes. A sentence is named by its range in the script."""

    def __init__(
        self, store: ChosenTakes, script: Script, registry: Registry, options: Options
    ) -> None:
        self.store = store
        self.edition = edition_of(script)
        self._script = script
        self._registry = registry
        self._options = options
        self._revisions: dict[str, Revision] = {}
        self._edition_name: str | None = None
        self.takes: dict[int, ChosenTake] = {}
        self._places: dict[int, range | None] = {}
        # The takes that each sentence could play, with the one that it does play last.
        self._history: dict[range, list[int]] = defaultdict(list)

    def load(self) -> list[Phrase]:
        """Finds each take's sentence, and gives the script's phrases."""
        self.takes = self.store.read()
        covered: set[int] = set()
        for number in sorted(self.takes, key=lambda n: (self.takes[n].rank, n), reverse=True):
            place = self._places[number] = self._place_of(self.takes[number])
            if not place or not self._can_play(self.takes[number], place):
                continue
            if place in self._history or covered.isdisjoint(place):
                self._history[place].insert(0, number)
                covered.update(place)
        return self._script.phrases_around(list(self._history))

    def history(self, phrase: Phrase) -> list[int]:
        return self._history.get(phrase.sentences, [])

    def playing(self, phrase: Phrase) -> int | None:
        return next(reversed(self.history(phrase)), None)

    def times_redone(self, phrase: Phrase) -> int:
        return max((self.takes[number].redone for number in self.history(phrase)), default=0)

    def is_read_differently(self, phrase: Phrase, take: ChosenTake) -> bool:
        then, now = take.wording, self.wording(phrase)
        if then is None:
            return False
        if _words(then.spoken) != _words(now.spoken) or then.given_phonemes != now.given_phonemes:
            return True
        return bool(then.phonemes and now.phonemes) and then.phonemes != now.phonemes

    def unused(self, phrases: Sequence[Phrase]) -> list[Unused]:
        """Each sentence's last choice, if that is not played where it would have been."""
        unchosen = {n for phrase in phrases if not self.playing(phrase) for n in phrase.sentences}
        last: dict[object, Unused] = {}
        for number, take in sorted(self.takes.items(), key=lambda each: each[1].rank):
            place, text = self._places[number], take.anchor.text if take.anchor else None
            if not take.anchor:
                last[number] = Unused(number, "broken" if take.is_broken else "unmatched", None)
            elif not place:
                last[take.anchor] = Unused(number, "sentence_gone", text)
            elif not unchosen.isdisjoint(place):
                last[place] = Unused(number, "broken" if take.is_broken else "another_voice", text)
        return sorted(last.values(), key=lambda each: each.take)

    def keep(self, phrase: Phrase, info: TakeInfo, samples: Samples, redone: int) -> None:
        """As the take that the phrase plays from now on."""
        with self.store.changing():
            take = ChosenTake(
                **self._as_latest(phrase),
                wording=self.wording(phrase),
                speed=phrase.delivery.pace(self._options.speed),
                redone=redone,
                word_times=info.word_times,
                warnings=info.warnings,
            )
            self._play(phrase, self.store.add(take, samples), take)

    def check_use(self, phrase: Phrase, number: int) -> None:
        if (take := self.takes.get(number)) is None:
            raise BadInput(f"use_take: {self.store.folder} has no take {number}.", param="use_take")
        if take.is_broken:
            raise BadInput(f"use_take: the model broke take {number} off.", param="use_take")
        if take.performer not in (None, self.performer(phrase)):
            message = f"use_take: take {number} is in another voice or manner than its phrase."
            raise BadInput(message, param="use_take")

    def use(self, phrase: Phrase, number: int) -> None:
        """A take of another sentence is copied, so that the other keeps it."""
        if number == self.playing(phrase):
            return
        with self.store.changing():
            take = self.takes[number].model_copy(update=self._as_latest(phrase))
            if self._places[number] in (None, phrase.sentences):
                self.store.describe(number, take)
            else:
                number = self.store.add(take, self.store.samples(number))
            self._play(phrase, number, take)

    def anchor(self, phrase: Phrase) -> Anchor:
        """Only while the store is `changing`."""
        self._edition_name = self._edition_name or self.store.keep_edition(self.edition)
        return Anchor(
            text=self.edition.text_of(phrase.sentences),
            edition=self._edition_name,
            first=phrase.sentences.start,
            count=len(phrase.sentences),
        )

    def performer(self, phrase: Phrase) -> Performer:
        return Performer.of(phrase.delivery, self._registry.model_of(phrase.delivery.voice).card)

    def wording(self, phrase: Phrase) -> Wording:
        model = self._registry.model_of(phrase.delivery.voice)
        utterances = [utterance_of(each, self._options, model) for each in phrase.to_speak]
        phonemes = None
        with suppress(ModelUnavailable):
            shown = map(model.backend.phonemes, utterances)
            phonemes = " ".join(each.whole for each in shown if each and each.whole) or None
        given = tuple(given.ipa for each in utterances for given in each.phonemes)
        return Wording(spoken=phrase.spoken, given_phonemes=given, phonemes=phonemes)

    def _as_latest(self, phrase: Phrase) -> dict[str, Any]:
        rank = 1 + max((take.rank for take in self.store.read().values()), default=0)
        return {"anchor": self.anchor(phrase), "performer": self.performer(phrase), "rank": rank}

    def _play(self, phrase: Phrase, number: int, take: ChosenTake) -> None:
        self.takes[number], self._places[number] = take, phrase.sentences
        earlier = [each for each in self.history(phrase) if each != number]
        self._history[phrase.sentences] = [*earlier, number]

    def _place_of(self, take: ChosenTake) -> range | None:
        if (anchor := take.anchor) is None:
            return None
        if anchor.edition not in self._revisions:
            then = self.store.edition(anchor.edition)
            self._revisions[anchor.edition] = Revision(then, self.edition)
        place = self._revisions[anchor.edition].follow(anchor.sentences)
        if place is None:
            return None
        first, *others = self._script.sentences[place.start : place.stop]
        is_parted = any(each.opens_paragraph or each.cue != first.cue for each in others)
        return None if is_parted else place

    def _can_play(self, take: ChosenTake, place: range) -> bool:
        performers = {self.performer(self._script.sentences[index]) for index in place}
        return not take.is_broken and performers == {take.performer}


def _words(spoken: str) -> list[str]:
    """A stop that was added to join two sentences is no change of reading."""
    return regex.findall(r"\w+", spoken)
