"""Finds which target symbols each source symbol stands for, by expectation maximisation."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vaak.text.joint_ngram import Pair

Example = tuple[Sequence[str], Sequence[str]]
ROUNDS, SAMPLE = 6, 12_000
UNSEEN = 1e-9


class Lattices:
    """Every way to align examples that have the same two lengths."""

    def __init__(self, examples: list[Example], longest: int, sources: dict, chunks: dict):
        self.longest, self.width = longest, len(examples[0][1]) + 1
        self.sources = np.array([[sources[each] for each in source] for source, _ in examples])
        # chunks[size][example, start] is the run of `size` target symbols that begins there.
        self.chunks = [
            np.array(
                [
                    [chunks[tuple(target[at : at + size])] for at in range(self.width - size)]
                    for _, target in examples
                ]
            )
            for size in range(min(longest + 1, self.width))
        ]

    def arcs(self, chances: np.ndarray, place: int) -> list[np.ndarray]:
        return [chances[self.sources[:, place, None], chunk] for chunk in self.chunks]

    def start(self, column: int) -> np.ndarray:
        reached = np.zeros((len(self.sources), self.width))
        reached[:, column] = 1
        return reached

    def count(self, chances: np.ndarray, counts: np.ndarray) -> None:
        """Adds how often each pair is expected (forward-backward)."""
        arcs = [self.arcs(chances, place) for place in range(self.sources.shape[1])]
        forward = [self.start(0)]
        for step in arcs:
            reached = np.zeros_like(forward[0])
            for size, arc in enumerate(step):
                reached[:, size:] += forward[-1][:, : self.width - size] * arc
            forward.append(reached)
        backward = self.start(-1) / np.maximum(forward[-1][:, -1:], 1e-300)
        for place in reversed(range(len(arcs))):
            earlier = np.zeros_like(backward)
            for size, arc in enumerate(arcs[place]):
                onward = arc * backward[:, size:]
                earlier[:, : self.width - size] += onward
                cells = self.sources[:, place, None] * counts.shape[1] + self.chunks[size]
                shares = forward[place][:, : self.width - size] * onward
                np.add.at(counts.reshape(-1), cells.ravel(), shares.ravel())
            backward = earlier

    def best(self, chances: np.ndarray) -> np.ndarray:
        """How many target symbols each source symbol takes (Viterbi)."""
        reached, choices = self.start(0), []
        for place in range(self.sources.shape[1]):
            ways = np.zeros((len(self.chunks), *reached.shape))
            for size, arc in enumerate(self.arcs(chances, place)):
                # Ties, as in a doubled letter, must always fall the same way.
                ways[size, :, size:] = reached[:, : self.width - size] * arc * (1 - 1e-9 * size)
            choices.append(ways.argmax(0))
            reached = ways.max(0)
        rows = np.arange(len(reached))
        column, sizes = np.full(len(rows), self.width - 1), []
        for choice in reversed(choices):
            sizes.append(choice[rows, column])
            column = column - sizes[-1]
        return np.array(sizes[::-1]).T


def numbering() -> defaultdict:
    numbers = defaultdict(lambda: len(numbers))
    return numbers


def by_lengths(examples: list[Example]) -> list[list[Example]]:
    groups = defaultdict(list)
    for source, target in examples:
        groups[len(source), len(target)].append((source, target))
    return list(groups.values())


def aligned(examples: Sequence[Example], longest: int) -> list[list[Pair]]:
    """Leaves out an example that has more than `longest` target symbols for each source symbol."""
    usable = [each for each in examples if each[0] and len(each[1]) <= longest * len(each[0])]
    if not usable:
        raise ValueError(f"No example has at most {longest} target symbols for a source symbol.")
    sources, chunks = numbering(), numbering()
    groups = by_lengths(usable)
    whole = [Lattices(group, longest, sources, chunks) for group in groups]
    drawn = random.Random(0).sample(usable, min(SAMPLE, len(usable)))
    sample = [Lattices(group, longest, sources, chunks) for group in by_lengths(drawn)]

    # Without a leaning to one symbol for one, long chunks would learn whole words.
    leaning = np.array([0.1 ** abs(len(chunk) - 1) for chunk in chunks])
    chances = np.tile(leaning, (len(sources), 1))
    for lattices in [*[sample] * (ROUNDS - 1), whole]:
        counts = np.zeros_like(chances)
        for each in lattices:
            each.count(chances, counts)
        chances = (counts / (counts.sum(1, keepdims=True) + 1) + UNSEEN) * np.sqrt(leaning)

    sequences = []
    for group, lattice in zip(groups, whole, strict=True):
        ends = lattice.best(chances).cumsum(1).tolist()
        for (source, target), cuts in zip(group, ends, strict=True):
            parts = (tuple(target[part]) for part in map(slice, [0, *cuts], cuts))
            sequences.append(list(zip(source, parts, strict=True)))
    return sequences
