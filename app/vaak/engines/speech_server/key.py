"""A server's key: where it comes from, and keeping it out of what that server says."""

from __future__ import annotations

import re

from pydantic import SecretStr

from vaak.decoding import read_user_text
from vaak.engines.speech_server.card import ServerCard
from vaak.errors import BadInput
from vaak.settings import variable

_TELLING_LENGTH = 6


def read_key(card: ServerCard) -> SecretStr | None:
    """It may block. A key that is named and missing is an error, and is not sent empty."""
    if card.key_file:
        key, place = read_user_text(card.key_file), str(card.key_file)
    elif card.key_env:
        key, place = variable(card.key_env), f"the variable {card.key_env}"
    elif card.key is not None:
        key, place = card.key.get_secret_value(), "its card"
    else:
        return None
    if not key.strip():
        raise BadInput(f"{card.name} has no key in {place}.")
    if not re.fullmatch(r"[!-~]+", key.strip()):
        raise BadInput(f"{card.name}'s key in {place} must be one word of printable ASCII.")
    return SecretStr(key.strip())


def without_key(text: str, key: SecretStr | None) -> str:
    """Hides each word that has a part of the key, as an echo may be escaped or cut short."""
    if key is None:
        return text
    secret = key.get_secret_value()
    starts = range(max(1, len(secret) - _TELLING_LENGTH + 1))
    parts = {secret[start : start + _TELLING_LENGTH] for start in starts}
    return " ".join("[key]" if any(p in word for p in parts) else word for word in text.split())
