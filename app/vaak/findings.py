"""The result of a check, as start-up logs it and `vaak doctor` prints it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """Only a "problem" stops the selected model. A "note" is something that it can do without."""

    subject: str
    detail: str
    status: Literal["ok", "note", "problem"] = "ok"
    remedy: str | None = None

    def __str__(self) -> str:
        return f"{self.subject}: {self.detail}. {self.remedy or ''}".rstrip()
