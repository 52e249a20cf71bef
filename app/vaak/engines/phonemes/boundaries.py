"""Where each word lies in a stretch of phonemes that espeak-ng gave."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from vaak.engines.phonemes.accent import Accent

SENTENCE_END = "\n"
_NOT_SOUNDS = frozenset(" ,.;:!?—…\"'()“”-\u200b")


def groups_of(phonemes: Sequence[str]) -> list[list[int]]:
    """The places of the sounds between each two spaces."""
    groups: list[list[int]] = [[]]
    for place, phoneme in enumerate(phonemes):
        if phoneme in (" ", SENTENCE_END):
            groups.append([])
        elif phoneme not in _NOT_SOUNDS:
            groups[-1].append(place)
    return list(filter(None, groups))


def owners_of(
    phonemes: Sequence[str], words: Mapping[int, str], accent: Accent
) -> list[int | None]:
    """For each phoneme, the key of its word. Punctuation has none."""
    sounded = {key: word for key, word in words.items() if any(map(str.isalnum, word))}
    groups = groups_of(phonemes)
    if len(groups) == len(sounded):
        owners = {place: key for key, group in zip(sounded, groups, strict=True) for place in group}
    else:
        sounds = {place: phonemes[place] for group in groups for place in group}
        owners = _by_likeness(sounds, sounded, accent)
    return [owners.get(place) for place in range(len(phonemes))]


def _by_likeness(
    sounds: Mapping[int, str], words: Mapping[int, str], accent: Accent
) -> dict[int, int]:
    """espeak has joined words, as in "of the", or split one. Each word alone shows where it is."""
    alone = [
        (key, phoneme)
        for key, word in words.items()
        for sentence in accent.sentences(word)
        for phoneme in sentence
        if phoneme not in _NOT_SOUNDS
    ]
    if not alone:
        return {}
    places, owners = list(sounds), {}
    for edit in Levenshtein.opcodes(list(sounds.values()), [phoneme for _, phoneme in alone]):
        for index in range(edit.src_start, edit.src_end):
            match = min(edit.dest_start + index - edit.src_start, edit.dest_end - 1)
            owners[places[index]] = alone[max(0, match)][0]
    return owners
