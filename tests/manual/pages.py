"""Takes the examples out of the manual's pages."""

import re
import shlex
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "DEPLOYMENT.md", *sorted(ROOT.glob("docs/**/*.md"))]
SHELLS = ("sh", "console")


class Example(NamedTuple):
    place: str
    language: str
    text: str

    @property
    def first_line(self):
        return self.text.partition("\n")[0]


class Command(NamedTuple):
    """`line` has no comment and single spaces. `output` is what the page shows under it."""

    line: str
    output: list[str]


def _tokens():
    for page in PAGES:
        for token in MarkdownIt().enable("table").parse(page.read_text()):
            yield page, token


def blocks():
    return [
        Example(f"{page.name}:{token.map[0] + 1}", token.info, token.content)
        for page, token in _tokens()
        if token.type in ("fence", "code_block")
    ]


def commands_in(example):
    commands = []
    for line in example.text.replace("\\\n", "").splitlines():
        if example.language == "console" and not line.startswith("$ "):
            commands[-1].output.append(line)
        elif shlex.split(line, comments=True):
            typed = re.sub(r"\s+# .*", "", line.removeprefix("$ "))
            commands.append(Command(" ".join(typed.split()), []))
    return commands


def commands():
    return [each for block in blocks() if block.language in SHELLS for each in commands_in(block)]


def inline_commands():
    """Those in a sentence or a table, which may leave out what they need."""
    spans = (child for _, token in _tokens() for child in token.children or ())
    code = {span.content for span in spans if span.type == "code_inline"}
    return sorted(each for each in code if each.startswith("vaak "))
