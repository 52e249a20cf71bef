"""Errors that a caller can act on: each has a stable code, and names the parameter at fault."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any


class VaakError(Exception):
    code = "error"

    def __init__(
        self,
        message: str,
        *,
        param: str | None = None,
        code: str | None = None,
        summary: str | None = None,
    ) -> None:
        """Anyone may be shown the `summary`, where the message is only for the operator."""
        super().__init__(message)
        self.summary = summary
        self.param = param
        self.code = code or self.code


class BadInput(VaakError, ValueError):
    """A request, file or setting is wrong, and sending it again will not help."""

    code = "invalid_value"

    @classmethod
    def from_validation(cls, problems: Iterable[Mapping[str, Any]], subject: str = "") -> BadInput:
        """One error for all of pydantic's findings. The values stay out: they may be secret."""
        found = [(".".join(map(str, problem["loc"])), _cause_of(problem)) for problem in problems]
        message = "; ".join(f"{name}: {cause}" if name else cause for name, cause in found[:5])
        return cls(f"{subject}: {message}" if subject else message, param=found[0][0] or None)


def _cause_of(problem: Mapping[str, Any]) -> str:
    if problem.get("type") == "extra_forbidden":
        return "there is no such key here. Check its spelling"
    return str(problem["msg"]).removeprefix("Value error, ")


class NotFound(BadInput):
    code = "not_found"


class ModelUnavailable(VaakError):
    """A model cannot be fetched, or cannot run on this machine."""

    code = "model_unavailable"


class GenerationFailed(VaakError):
    """The input was good, but the engine did not speak it."""

    code = "generation_failed"


class StorageFailed(VaakError):
    """The disk refused a write. What was there before is intact."""

    code = "storage_failed"
