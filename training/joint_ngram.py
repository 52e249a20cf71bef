"""Fits a joint n-gram model, which `vaak.text.joint_ngram.JointNgram` reads.

    path.write_bytes(fit([("phone", ["f", "oʊ", "n"]), ...], most_ngrams=200_000))

A string is a sequence of letters. The smoothing is interpolated, modified Kneser-Ney.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from training.alignment import Example, aligned
from vaak.text.joint_ngram import EDGE, STEPS_PER_NAT, Pair, Table


@dataclass
class Order:
    """The n-grams of one length. `parent` and `suffix` are rows of the order below."""

    parent: np.ndarray
    last_pair: np.ndarray
    suffix: np.ndarray
    count: np.ndarray
    chance: np.ndarray = field(init=False)
    gain: np.ndarray = field(init=False)
    is_kept: np.ndarray = field(init=False)


def fit(
    examples: Sequence[Example],
    order: int = 6,
    longest: int = 3,
    most_ngrams: int = 300_000,
    rarest: int = 2,
) -> bytes:
    """A model's file, of about two and a half bytes an n-gram.

    One source symbol stands for at most `longest` target symbols. An example is taken for a
    mistake if it needs a pair that is seen fewer than `rarest` times.
    """
    return fit_aligned(aligned(examples, longest), order, most_ngrams, rarest)


def fit_letters(words: Sequence[str], order: int, most_ngrams: int) -> bytes:
    """A model with no targets, whose one candidate tells how likely a word's letters are."""
    return fit_aligned([[(letter, ()) for letter in word] for word in words], order, most_ngrams, 1)


def fit_aligned(sequences: list[list[Pair]], order: int, most_ngrams: int, rarest: int) -> bytes:
    seen = Counter(pair for sequence in sequences for pair in sequence)
    sequences = [each for each in sequences if min(map(seen.get, each)) >= rarest]
    used = {pair for sequence in sequences for pair in sequence}
    pairs = [EDGE, *sorted(used, key=lambda pair: (pair[0], -seen[pair], pair[1]))]
    if not 1 < len(pairs) < 1 << 16:
        raise ValueError(f"A model holds 1 to 65,534 pairs, and these examples have {len(used)}.")
    orders = counted(sequences, pairs, order)
    smooth(orders)
    prune(orders, most_ngrams)
    return table(orders, pairs).to_bytes()


def counted(sequences: list[list[Pair]], pairs: list[Pair], order: int) -> list[Order]:
    number = {pair: index for index, pair in enumerate(pairs)}
    stream = np.array([number[pair] for each in sequences for pair in (EDGE, *each, EDGE)])
    depth = np.array([place for each in sequences for place in range(len(each) + 2)])
    root = np.zeros(len(pairs), int)
    orders = [Order(root, np.arange(len(pairs)), root, np.bincount(stream[depth > 0]))]
    rows = stream  # The row of the n-gram that ends at each place.
    for length in range(2, min(order, depth.max() + 1) + 1):
        places = np.flatnonzero(depth >= length - 1)
        keys = rows[places - 1] * len(pairs) + stream[places]
        keys, inverse, count = np.unique(keys, return_inverse=True, return_counts=True)
        suffix = np.zeros_like(keys)
        suffix[inverse] = rows[places]
        orders.append(Order(*divmod(keys, len(pairs)), suffix, count))
        rows = np.zeros_like(stream)
        rows[places] = inverse
    return orders


def discounts(count: np.ndarray) -> np.ndarray:
    """Chen and Goodman's estimates, for n-grams seen once, twice, and more often."""
    times = np.arange(1, 4)
    having = np.bincount(count, minlength=5)[1:5] + 1
    ratio = having[0] / (having[0] + 2 * having[1])
    estimates = times - (times + 1) * ratio * having[1:] / having[:3]
    return np.clip(estimates, 0.3, times - 0.05)[np.minimum(count, 3) - 1]


def smooth(orders: list[Order]) -> None:
    lower = np.array([1 / len(orders[0].count)])
    for order, higher in zip(orders, [*orders[1:], None], strict=True):
        count = order.count
        if higher:
            contexts = np.bincount(higher.suffix, minlength=len(count))
            count = np.where(contexts > 0, contexts, count)
        discount = discounts(count)
        total = np.bincount(order.parent, count)[order.parent]
        backed_off = np.bincount(order.parent, discount)[order.parent] / total * lower[order.suffix]
        order.chance = (count - discount) / total + backed_off
        # About what the examples would lose if this n-gram fell back on its suffix.
        order.gain = order.count * np.abs(np.log(order.chance / lower[order.suffix]))
        lower = order.chance


def prune(orders: list[Order], most_ngrams: int) -> None:
    """Keeps the n-grams that gain most, with the prefix and the suffix of each."""
    for order, higher in reversed(list(pairwise(orders))):
        np.maximum.at(order.gain, higher.parent, higher.gain)
        np.maximum.at(order.gain, higher.suffix, higher.gain)
    orders[0].gain[:] = np.inf
    gains = np.sort(np.concatenate([order.gain for order in orders]))[::-1]
    least = gains[max(most_ngrams, len(orders[0].gain))] if most_ngrams < len(gains) else -np.inf
    for order in orders:
        order.is_kept = order.gain > least


def as_cost(chance: np.ndarray) -> np.ndarray:
    return np.clip(np.round(-np.log(chance) * STEPS_PER_NAT), 0, 255).astype(int)


def table(orders: list[Order], pairs: list[Pair]) -> Table:
    columns = [np.array([[0], [len(pairs)], [0], [0]])]
    for order, higher in zip(orders, [*orders[1:], None], strict=True):
        size = len(order.count)
        children, backoff = np.zeros(size, int), np.ones(size)
        if higher:
            parent, suffix = higher.parent[higher.is_kept], higher.suffix[higher.is_kept]
            children = np.bincount(parent, minlength=size)
            left = 1 - np.bincount(parent, higher.chance[higher.is_kept], size)
            left_below = 1 - np.bincount(parent, order.chance[suffix], size)
            backoff = np.maximum(left, 1e-12) / np.maximum(left_below, 1e-12)
        rows = np.array([order.last_pair, children, as_cost(order.chance), as_cost(backoff)])
        columns.append(rows[:, order.is_kept])
    return Table(pairs, [each.shape[1] for each in columns], *np.hstack(columns))
