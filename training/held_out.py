"""The words that are never fitted, listed or tuned on, so that they can measure the result."""

import hashlib


def share_of(word):
    """From 0 to 255."""
    return hashlib.sha256(word.lower().encode()).digest()[0]


def is_held_out(word):
    """A tenth of all words."""
    return share_of(word) < 26


def is_for_tuning(word):
    """Another fifth, which `--tuning` leaves out too, so that choices can be compared on it."""
    return 26 <= share_of(word) < 77
