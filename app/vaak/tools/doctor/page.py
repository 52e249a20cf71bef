"""The doctor's findings as one page that needs nothing else, with the audio in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from string import Template

from vaak.files import asset, read_text
from vaak.findings import Finding
from vaak.tools.doctor.listen import Audition


def _row(cells: Iterable[object], status: str = "", markup: str = "") -> str:
    text = "".join(f"<td>{escape(str(cell or ''))}</td>" for cell in cells)
    return f'<tr class="{escape(status)}">{text}{markup}</tr>'


def _section(audition: Audition) -> str:
    rows = "".join(
        _row(
            [clip.text, clip.verdict.heard, clip.result],
            "failed" if clip.wrong else "",
            f"<td>{clip.speech._repr_html_() if clip.speech else ''}</td>",
        )
        for clip in audition.clips
    )
    head = "<tr><th>Text</th><th>Heard</th><th>Result</th><th>Audio</th></tr>"
    title = f"<h2>{escape(audition.label)}</h2><p>{escape(audition.summary())}</p>"
    return f"{title}<table>{head}{rows}</table>" if rows else title


def render(
    findings: Sequence[Finding], auditions: Sequence[Audition], settings: Mapping[str, str]
) -> str:
    return Template(read_text(asset("doctor.html"))).substitute(
        findings="".join(
            _row([f.status, f.subject, f.detail, f.remedy], f.status) for f in findings
        ),
        auditions="".join(map(_section, auditions)),
        settings="".join(map(_row, settings.items())),
    )
