"""One line an event on standard error, as text or as JSON."""

from __future__ import annotations

import json
import logging
from datetime import UTC, datetime

from vaak.settings import Settings


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            **getattr(record, "facts", {"message": record.getMessage()}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure(settings: Settings, pattern: str = "%(asctime)s %(levelname)s %(message)s") -> None:
    """The level is Vaak's own. Libraries only warn: lower down, some of them log users' text."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if settings.vaak_log_json else logging.Formatter(pattern))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("vaak").setLevel(settings.log_level)
