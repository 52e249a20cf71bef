"""How models write their reasoning and their tool calls, which are not meant to be heard."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import regex

from vaak.text.ledger import Reason

_NAMES: dict[Reason, str] = {
    "reasoning": "think(?:ing)?|thoughts?|thought_process|reasoning|reflection|scratchpad"
    "|inner_monologue",
    "tool_call": r"(?:tool|function)[_-]?(?:calls?|use|code|outputs?|responses?|results?)|invoke",
}
_SUMMARY = r"""thinking(?:\ process)? | reasoning | thoughts? | thought\ process
    | (?:thought|reasoned)\ for\ (?:\d|an?\ |less)[^<>]{0,30}"""
_DETAILS = r"<details\b[^<>]{0,200}"


class Spelling(NamedTuple):
    """`{name}` in the closing pattern is the group of that name in the opening one."""

    reason: Reason
    opening: str
    closing: str


def _named(reason: Reason) -> list[Spelling]:
    name = rf"(?P<name>(?:\w{{1,12}}[:|])?(?:{_NAMES[reason]}))"
    return [
        Spelling(reason, rf"<{name}(?:\s\w{{1,30}}=[^<>]{{0,200}})?>", r"</{name}\s?>"),
        Spelling(reason, rf"\[(?!tool_calls\]){name}\]", r"\[/{name}\]"),
    ]


_SPELLINGS = [
    *_named("reasoning"),
    Spelling("reasoning", "◁think▷", "◁/think▷"),
    Spelling("reasoning", r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    Spelling("reasoning", r"<\|start_thinking\|>", r"<\|end_thinking\|>"),
    Spelling("reasoning", r"<\|channel\|>analysis<\|message\|>", r"<\|end\|>"),
    Spelling("reasoning", r"<\|channel>thought", r"<channel\|>"),
    Spelling(
        "reasoning", rf"{_DETAILS}type=.?(?:{_NAMES['reasoning']})[^<>]{{0,200}}>", "</details>"
    ),
    Spelling(
        "reasoning",
        rf"{_DETAILS}>\s{{0,20}}<summary>\W{{0,6}}(?:{_SUMMARY})\W{{0,6}}</summary>",
        "</details>",
    ),
    *_named("tool_call"),
    Spelling("tool_call", r"<function(?:=|\ name=)[^<>]{1,200}>", "</function>"),
    Spelling("tool_call", r"\[tool_request\]", r"\[end_tool_request\]"),
    # Mistral's has no closing tag, and ends with its JSON.
    Spelling("tool_call", r"\[tool_calls\]\ ?(?:\[\{|\w{1,64}\[args\])", r"\}\]?+(?![,\]}])"),
    Spelling("tool_call", "<start_function_call>", "<end_function_call>"),
    Spelling("tool_call", r"<\|start_action\|>", r"<\|end_action\|>"),
    Spelling("tool_call", r"<\|tool_call>", r"<tool_call\|>"),
    Spelling("tool_call", r"<\|python_tag\|>", r"<\|eo[mt]_id\|>"),
    Spelling("tool_call", r"<\|channel\|>commentary\ to=", r"<\|call\|>"),
    Spelling(
        "tool_call",
        r"<[|｜](?P<name>tool[_▁]calls?(?:_section)?|python)[_▁](?:begin|start)[|｜]>",
        "<[|｜]{name}[_▁]end[|｜]>",
    ),
    Spelling("tool_call", rf"{_DETAILS}type=.?tool_calls[^<>]{{0,8000}}>", "</details>"),
]
_FLAGS = regex.IGNORECASE | regex.VERBOSE


@cache
def openings() -> regex.Pattern[str]:
    rows = (f"(?P<row{number}>{each.opening})" for number, each in enumerate(_SPELLINGS))
    return regex.compile("|".join(rows), _FLAGS)


def ending_of(opening: regex.Match[str]) -> tuple[Reason, str]:
    """For a match of `openings`: what the block is, and the pattern that closes it."""
    spelling = next(each for n, each in enumerate(_SPELLINGS) if opening[f"row{n}"])
    return spelling.reason, spelling.closing.replace("{name}", regex.escape(opening["name"] or ""))
