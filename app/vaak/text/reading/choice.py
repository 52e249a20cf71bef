"""The one place that chooses among readings: by their evidence, and by the harm of being wrong."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from vaak.files import asset, read_text
from vaak.text.reading.context import Context
from vaak.text.reading.rule import Proposal

AS_WRITTEN = "as_written"
_BEYOND_DOUBT = 8


class Evidence(NamedTuple):
    """One kind of reading's table in assets/evidence.toml. Weights are in bits."""

    prior: float
    harm: float
    clues: dict[str, float]
    facts: dict[str, float]
    # The most that its clues together can take away, and can add.
    least: float
    most: float


class Candidate(NamedTuple):
    proposal: Proposal
    # Each clue or fact that counted, with its weight.
    reasons: list[tuple[str, float]]
    chance: float
    risk: float


class Choice(NamedTuple):
    """All the candidates for some `written` text. The first has the least risk, and is said."""

    written: str
    candidates: list[Candidate]


@cache
def evidence() -> dict[str, Evidence]:
    tables = tomllib.loads(read_text(asset("evidence.toml")))
    return {kind: _evidence_of(table) for kind, table in tables.items()}


def _for_kind(kind: str) -> Evidence:
    if kind not in evidence():
        raise LookupError(f"assets/evidence.toml needs a table [{kind}], with a prior and a harm.")
    return evidence()[kind]


def _evidence_of(table: dict[str, Any]) -> Evidence:
    prior, clues, facts = table["prior"], table.get("clues", {}), table.get("facts", {})
    least = sum(weight for weight in clues.values() if weight < 0)
    most = sum(weight for weight in clues.values() if weight > 0)
    return Evidence(prior, table["harm"], clues, facts, least, most)


def choose(proposals: Sequence[Proposal], context: Context, start: int) -> Proposal:
    """The risk of a reading is its harm, times the chance that it is wrong.

    Saying what is written does the least harm, so it wins whenever the guesses are in doubt.
    """
    if len(proposals) == 1:
        return proposals[0]
    if context.memory.choices is None and (sure := _beyond_doubt(proposals)):
        return sure
    reasons = [_reasons(proposal, context, start) for proposal in proposals]
    odds = [2 ** sum(weight for _, weight in each) for each in reasons]
    candidates = []
    for proposal, its_reasons in zip(proposals, reasons, strict=True):
        alike = (o for o, other in zip(odds, proposals, strict=True) if _agree(proposal, other))
        chance = sum(alike) / sum(odds)
        risk = _for_kind(proposal.kind).harm * (1 - chance)
        candidates.append(Candidate(proposal, its_reasons, chance, risk))
    candidates.sort(key=lambda candidate: candidate.risk)
    if context.memory.choices is not None:
        written = context.text[start : max(proposal.end for proposal in proposals)]
        context.memory.choices.append(Choice(written, candidates))
    return candidates[0].proposal


def _beyond_doubt(proposals: Sequence[Proposal]) -> Proposal | None:
    """One that would win whatever the clues were, so that they need not be looked for."""
    bounds = []
    for proposal in proposals:
        known = _for_kind(proposal.kind)
        shape = known.prior + sum(known.facts.get(fact, 0) for fact in proposal.facts)
        bounds.append((shape + known.least, shape + known.most, proposal))
    (least, _, best), *others = sorted(bounds, key=lambda each: -each[0])
    return best if all(least >= most + _BEYOND_DOUBT for _, most, _ in others) else None


def _agree(first: Proposal, second: Proposal) -> bool:
    return first.words == second.words and first.end == second.end


def _reasons(proposal: Proposal, context: Context, start: int) -> list[tuple[str, float]]:
    known = _for_kind(proposal.kind)
    reasons = [("prior", known.prior)]
    reasons += [(fact, known.facts[fact]) for fact in proposal.facts if fact in known.facts]
    if known.clues:
        clues = context.clues(start, proposal.end)
        reasons += [(clue, known.clues[clue]) for clue in sorted(known.clues.keys() & clues)]
    return reasons


def explanation(choice: Choice) -> str:
    """For `vaak text --why`."""
    lines = [choice.written.strip()]
    for place, (proposal, reasons, chance, risk) in enumerate(choice.candidates):
        name = proposal.kind.replace("_", " ")
        weights = ", ".join(f"{reason} {weight:+g}" for reason, weight in reasons if weight)
        lines.append(f"  {'-' if place else '*'} {name}: {proposal.words.strip()!r}")
        figures = f"    chance {chance:.0%}, risk {risk:.2f}"
        lines.append(f"{figures} ({weights})" if weights else figures)
    return "\n".join(lines)
