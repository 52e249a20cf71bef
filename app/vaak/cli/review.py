"""Check audio files for clipping, loudness, hiss, sharpness, long silence and a cut-off tail."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vaak.cli.shared import open_audio, print_table
from vaak.errors import BadInput


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="in place of the table")


def run(arguments: Namespace) -> int:
    from vaak.tools.review import review

    reports: list[dict[str, Any]] = []
    unread = []
    for path in arguments.files:
        try:
            with open_audio(path) as file:
                checks = review(file, str(path))
        except BadInput as error:  # The other files are still worth their report.
            unread.append(str(error))
            continue
        findings = [check.name for check in checks if not check.passed]
        reports.append(
            {"file": str(path), "findings": findings, "checks": list(map(asdict, checks))}
        )
    if arguments.json:
        print(json.dumps(reports, indent=2))
    elif reports:
        rows = [
            (
                report["file"],
                c["name"],
                f"{c['value']:g} {c['unit']}",
                c["limit"],
                "ok" if c["passed"] else "FINDING",
            )
            for report in reports
            for c in report["checks"]
        ]
        print_table([("FILE", "CHECK", "MEASURED", "LIMIT", "RESULT"), *rows])
    if unread:
        raise BadInput(" ".join(unread))
    return int(any(report["findings"] for report in reports))
