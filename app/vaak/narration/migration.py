"""Opens takes of format 1, which lay in OUTPUT.takes and were named by a hash of their sound.

Such a take does not say which sentence it is, so each phrase is hashed in the ways that it may have
been then. All that went into the hash is frozen here, and must never follow the live types.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from vaak.asr.compare import Verdict
from vaak.audio.pcm import from_pcm
from vaak.cards import Card, read_card
from vaak.core import Reference, Samples, Voice
from vaak.files import write_text
from vaak.models.registry import Registry
from vaak.narration.choices import Choices
from vaak.narration.chosen import ChosenTake, Wording
from vaak.narration.phrases import Phrase, sound_names
from vaak.narration.takes import TakeCache, TakeInfo
from vaak.options import Options
from vaak.synthesis.sound import name_of

_FILE_NAME = re.compile(r"[0-9a-f]{64}-\d+")
_LAYOUTS = ("orpheus", "notebook", "early", "svara")
_CODEC = "hubertsiuzdak/snac_24khz"
_SAMPLING = ("temperature", "top_p", "top_k", "min_p", "repetition_penalty", "max_tokens")
_SHIPPED_SAMPLINGS = ((0.75, 0.9, 40, None, 1.1, 2048), (0.6, 0.9, 40, None, 1.1, 2048))
_SHIPPED_REPOSITORIES = {
    "svara": "kenpath/svara-tts-v1",
    "svara-clone": "kenpath/svara-tts-voiceclone-beta",
    "orpheus": "canopylabs/orpheus-3b-0.1-ft",
    "piper": "rhasspy/piper-voices",
    "kokoro": "onnx-community/Kokoro-82M-v1.0-ONNX",
    "mms": "",
}
_LARGEST_REPORT = 50 << 20


class _Header(BaseModel):
    length: int
    warnings: list[str] = []
    word_times: list[tuple[float, float]] = []
    redone: int = 0
    takes: int = 1
    verdict: Verdict | None = None
    heard_by: str | None = None


class _Ledger(BaseModel):
    """The old files that were `copied`, and the runs that have `searched` for the others."""

    copied: dict[str, int] = {}
    searched: set[str] = set()


@dataclass(frozen=True)
class _Match:
    phrase: Phrase
    wording: Wording
    speed: float


class Migration:
    def __init__(self, phrases: Sequence[Phrase], registry: Registry, options: Options) -> None:
        self._phrases = phrases
        self._registry = registry
        self._options = options
        self._sounds = cache(self._sounds_of)

    def open_chosen(self, choices: Choices, output: Path, script: Path | None) -> list[str]:
        """Copies old takes into the script's folder, and gives what the user must be told.

        Any folder beside the output or the script may be this script's. It is, if it has the name
        of either, or if one of its takes matches.
        """
        named = filter(None, (script, output))
        own = [each.parent.resolve() / each.with_suffix(".takes").name for each in named]
        files = _old_files(own)
        if not files:
            return []
        ledger_path = choices.store.folder / "format-1.json"
        ledger = _read_ledger(ledger_path)
        if not _unplaced(files, choices, ledger):
            return []
        search, notes = self._search_name(files, own), []
        if search not in ledger.searched:
            if not choices.store.is_writable:
                return [f"Takes of an earlier Vaak cannot be copied into {choices.store.folder}."]
            with choices.store.changing():
                ledger = _read_ledger(ledger_path)
                try:
                    notes = self._copy(_unplaced(files, choices, ledger), own, choices, ledger)
                    ledger.searched.add(search)
                finally:
                    write_text(ledger_path, ledger.model_dump_json(indent=1) + "\n")
        return notes + _not_copied(files, ledger)

    def open_cache(self, cache_dir: Path, takes: TakeCache) -> None:
        """Moves the script's phrases to their new names, so that a book is not spoken again."""
        folder = cache_dir / "narration"
        TakeCache(folder).forget_old()
        names = {path.name for path in folder.glob("*")}
        for phrase, key in zip(self._phrases, self._sound_names(), strict=True) if names else ():
            name, _ = next(self._hashes(phrase, [phrase.spoken]))
            if name in names and (old := _read(folder / name)):
                header, samples = old
                if not header.warnings and not takes.info(key):
                    takes.save(key, TakeInfo.model_validate(dict(header)), samples)
                (folder / name).unlink(missing_ok=True)

    def _search_name(self, files: list[Path], own: list[Path]) -> str:
        """A search is made again only if something that could change its result has changed."""
        folders = {path.parent for path in files}
        return name_of(
            {
                "files": [_label(path) for path in files],
                "own": sorted(map(str, folders.intersection(own))),
                "reports": sorted(each.name for each in _reports(folders)),
                "sounds": self._sound_names(),
            }
        )[:16]

    def _sound_names(self) -> list[str]:
        return sound_names(self._phrases, self._registry, self._options)

    def _copy(
        self, files: list[Path], own: list[Path], choices: Choices, ledger: _Ledger
    ) -> list[str]:
        matches = self._find(files)
        folders = {*own, *(path.parent for path in files if path.name in matches)}
        found: Counter[Path] = Counter()
        for path in files:
            if path.parent not in folders or (old := _read(path)) is None:
                continue
            header, samples = old
            take = ChosenTake(
                redone=header.redone,
                word_times=header.word_times,
                is_broken=bool(header.warnings),
                migrated_from=_label(path),
            )
            if match := matches.get(path.name):
                facts = {
                    "anchor": choices.anchor(match.phrase),
                    "performer": choices.performer(match.phrase),
                    "wording": match.wording,
                    "speed": match.speed,
                }
                take = take.model_copy(update=facts)
                found[path.parent] += 1
            if number := ledger.copied.get(_label(path)):
                choices.store.describe(number, take)
            else:
                ledger.copied[_label(path)] = choices.store.add(take, samples)
        return [
            f"Copied {count} of the takes in {folder} to {choices.store.folder}."
            for folder, count in found.items()
        ]

    def _find(self, files: list[Path]) -> dict[str, _Match]:
        """A file's name ends in which occurrence of its sound it was, from 1."""
        wanted = {path.name.partition("-")[0] for path in files}
        reported = _reported_readings({path.parent for path in files})
        matches: dict[str, _Match] = {}
        counts: Counter[str] = Counter()
        for phrase in self._phrases:
            readings = [phrase.spoken, *reported.get(phrase.written, ()), phrase.written]
            hashes = self._hashes(phrase, list(dict.fromkeys(readings)))
            for name, facts in {name: facts for name, facts in hashes if name in wanted}.items():
                spoken, given, speed = facts
                counts[name] += 1
                wording = Wording(spoken=spoken, given_phonemes=given)
                matches[f"{name}-{counts[name]}"] = _Match(phrase, wording, speed)
        return matches

    def _hashes(
        self, phrase: Phrase, readings: list[str]
    ) -> Iterator[tuple[str, tuple[str, tuple[str, ...], float]]]:
        """Each with its reading, phonemes and speed. The first is that of today's exact sound."""
        delivery = phrase.delivery
        prefix = _prefix(self._registry.model_of(delivery.voice).card, delivery.voice)
        speeds = dict.fromkeys([delivery.pace(self._options.speed), delivery.pace(1.0)])
        endings = self._endings(phrase).items()
        for speed, spoken, (ending, given) in product(speeds, readings, endings):
            rest = f"{prefix + spoken!r}, {delivery.style!r}{ending})".encode()
            for sound in self._sounds(delivery.voice, speed):
                digest = sound.copy()
                digest.update(rest)
                yield digest.hexdigest(), (spoken, given, speed)

    def _endings(self, phrase: Phrase) -> dict[str, tuple[str, ...]]:
        """The later release added what each segment had of these, with and without phonemes."""
        sampling = _values(vars(self._options))
        full, plain, ipas = "", "", []
        for place, segment in enumerate(each for each in phrase.segments if each.text):
            part = f", ({place}, 'sampling', {_sampling(sampling)})" if any(sampling) else ""
            if segment.delivery.pitch:
                part += f", ({place}, 'pitch', {segment.delivery.pitch!r})"
            full, plain = full + part, plain + part
            given = [
                f"GivenPhonemes(start={each.start}, end={each.end}, ipa={each.ipa!r})"
                for each in segment.phonemes
            ]
            if given:
                comma = "," if len(given) == 1 else ""
                full += f", ({place}, 'phonemes', ({', '.join(given)}{comma}))"
                ipas += [each.ipa for each in segment.phonemes]
        return {full: tuple(ipas), plain: ()}

    def _sounds_of(self, voice: Voice, speed: float) -> list[hashlib._Hash]:
        """Hashes that have been fed all that came before the text."""
        card, reference = self._registry.model_of(voice).card, voice.reference
        speaker, own_layout = card.origin_of(voice).speaker, getattr(voice, "layout", None)
        who = (_stored_frames(reference), reference.transcript) if reference else speaker
        layouts = ["svara"] if reference else [own_layout, *(_LAYOUTS if own_layout else ())]
        samplings = [_values(dict(getattr(card, "sampling", {})))]
        samplings += _SHIPPED_SAMPLINGS if any(samplings[0]) else ()
        codecs = [getattr(card, "codec", _CODEC), _CODEC]
        cards = product(_repositories(card), codecs, layouts, samplings)
        starts = (
            f"(({repository!r}, {codec!r}, {layout!r}, {_sampling(sampling)}, {who!r}, "
            f"{speed!r}, {seed!r}), "
            for repository, codec, layout, sampling in dict.fromkeys(cards)
            for seed in dict.fromkeys([self._options.seed, None])
        )
        return [hashlib.sha256(start.encode()) for start in starts]


def _prefix(card: Card, voice: Voice) -> str:
    """What stood before the text."""
    adapter = getattr(card.voices.get(voice.id), "adapter", None)
    command = getattr(card, "command", ())
    language = f"{voice.language}: " if voice.borrowed_from else ""
    return f"{adapter or (command, voice.language)}: {language}" if adapter or command else language


def _stored_frames(reference: Reference) -> tuple[tuple[int, ...], ...]:
    """Every stored voice had them, in this file."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if reference.folder:
            codes = json.loads((reference.folder / "codes.json").read_bytes())
            return tuple(map(tuple, codes["frames"]))
    return ()


def _repositories(card: Card) -> list[str]:
    """A user's card with a name of ours and other weights is another voice."""
    if card.name in _SHIPPED_REPOSITORIES and card.repository == read_card(card.name).table.get(
        "repository", ""
    ):
        return [card.repository, _SHIPPED_REPOSITORIES[card.name]]
    return [card.repository]


def _values(given: dict[str, Any]) -> tuple[float | None, ...]:
    return tuple(given.get(name) for name in _SAMPLING)


def _sampling(values: Sequence[float | None]) -> str:
    pairs = (f"{name}={value!r}" for name, value in zip(_SAMPLING, values, strict=True))
    return f"Sampling({', '.join(pairs)})"


def _old_files(own: list[Path]) -> list[Path]:
    """Of two takes of one sentence the later is played, so the output's own come last."""
    folders = {found for each in own for found in each.parent.glob("*.takes") if found.is_dir()}
    files = [path for each in folders for path in each.glob("*") if _FILE_NAME.fullmatch(path.name)]
    return sorted(files, key=lambda path: (path.parent == own[-1], path.stat().st_mtime, path))


def _unplaced(files: list[Path], choices: Choices, ledger: _Ledger) -> list[Path]:
    numbers = {None, *(number for number, take in choices.store.read().items() if not take.anchor)}
    return [path for path in files if ledger.copied.get(_label(path)) in numbers]


def _not_copied(files: list[Path], ledger: _Ledger) -> list[str]:
    counts = Counter(path.parent for path in files if _label(path) not in ledger.copied)
    return [
        f"{folder} has takes of an earlier Vaak that are not used ({count}). They are damaged, or "
        f"match no sentence here. If they are this script's, run once with an output named "
        f"{folder.stem}, and any extension, beside that folder."
        for folder, count in counts.items()
    ]


def _label(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _read(path: Path) -> tuple[_Header, Samples] | None:
    """A line of JSON, and then 16-bit samples."""
    try:
        line, _, pcm = path.read_bytes().partition(b"\n")
        header = _Header.model_validate_json(line)
    except (OSError, ValueError):
        return None
    return (header, from_pcm(pcm)) if len(pcm) == 2 * header.length else None


def _read_ledger(path: Path) -> _Ledger:
    with suppress(FileNotFoundError, ValueError):
        return _Ledger.model_validate_json(path.read_bytes())
    return _Ledger()


def _reports(folders: set[Path]) -> set[Path]:
    return {path for folder in folders for path in folder.parent.glob("*.json")}


def _reported_readings(folders: set[Path]) -> dict[str, set[str]]:
    """An old report, if one lies beside the takes, tells how each sentence was read then."""
    readings: dict[str, set[str]] = {}
    for path in _reports(folders):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if path.is_file() and path.stat().st_size <= _LARGEST_REPORT:
                for row in json.loads(path.read_bytes())["phrases"]:
                    readings.setdefault(row["text"], set()).add(str(row["expected"]))
    return readings
