"""Emails, UPI ids, hosts and street names."""

from __future__ import annotations

import regex

from vaak.text.reading.letters import is_spelt
from vaak.text.reading.rule import Match, rule
from vaak.text.reading.wording import Wording
from vaak.text.urls import HOST

_PARTS = regex.compile(r"\d+|[A-Za-z]+|[-._/@+]")
_FILE_KINDS = "csv|pdf|docx?|xlsx?|pptx?|txt|zip|jpe?g|png|mp[34]|wav|json|xml|html|apk|exe|py|js"
_SPELT_PARTS = frozenset({"ac", "ai", "edu", "io", "uk", "us", "upi", "ybl", "sbi", "api"})


def _say(address: str, wording: Wording) -> str:
    def say(part: str) -> str:
        if part.isdigit():
            return wording.digits(part)
        if not part.isalpha():
            return wording.patterns.plus if part == "+" else wording.symbol(part)
        has_no_vowel = not regex.search("(?i)[aeiouy]", part)
        is_letters = len(part) == 1 or has_no_vowel or part in _SPELT_PARTS
        is_acronym = part.isupper() and is_spelt(part)
        return wording.letters(part) if is_letters or is_acronym else part

    return " ".join(map(say, _PARTS.findall(address)))


@rule(
    r"(?<![\w.+-])[A-Za-z\d][A-Za-z\d._+-]{0,63}+@[A-Za-z][A-Za-z\d-]{0,63}+(?:\.[A-Za-z\d-]{1,63}+){0,5}"
)
def email_or_upi_id(found: Match, wording: Wording) -> str:
    return _say(found[0], wording)


@rule(rf"(?<![\w.-]){HOST}(?:/[A-Za-z\d-]{{1,30}}){{0,3}}")
def host(found: Match, wording: Wording) -> str:
    return _say(found[0], wording)


@rule(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
def ip_address(found: Match, wording: Wording) -> str:
    return _say(found[0], wording)


@rule(r"(?<!\w)St\b(?:\.(?!$))?(?P<name>(?=[ ]\p{Lu}))?")
def street_or_saint(found: Match, wording: Wording) -> str:
    has_name_before = regex.search(
        r"(?:\S \p{Lu}\w+|\d\w\w) \Z", found.string[max(0, found.start() - 30) : found.start()]
    )
    return "Saint" if found["name"] is not None and not has_name_before else "Street"


@rule(rf"(?<![\w.-])[A-Za-z\d][A-Za-z\d_-]{{0,80}}+\.(?i:{_FILE_KINDS})(?!\w|\.\w)")
def file_name(found: Match, wording: Wording) -> str:
    return _say(found[0], wording)
