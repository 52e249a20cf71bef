"""A document's words never become markup, whatever they hold."""

import random
from html import escape

import pytest
import regex

from tests.books.test_cues import vtt
from tests.books.test_pdf import column, printed
from tests.support import books
from vaak.text.mapped import MappedText
from vaak.text.markup.events import Boundary, Heading
from vaak.text.markup.scanner import MarkupScanner

LOOKALIKES = [
    *("<think>", "</think>", "<tool_call>", "<!--", "-->", "<script>", "</script>", "<sup>"),
    *('<break time="2s"/>', "<speak>", "<happy>", "&lt;", "&amp;", "&#65;", "\\", "\\(", "\\)"),
    *("```", "```python", "~~~", "---", "+++", "===", "#", "|", ">", "<", "$", "$$", "*", "_"),
    *("title: x", "](y)", "x[12].", "a[^b]", "a[c]: ./d", "word", "7", "\\frac"),
]
# A cue obeys the first of these, and the others are its sound captions.
IN_BRACKETS = ["[pause: 2s]", "[voice: x]", "[cast: A = b]", "[THINK]", "[laughs]", "[", "]"]
BLOCKS = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<pre>{}</pre>",
    "<p><code>{}</code></p>",
    "<ul><li>{}</li></ul>",
    "<blockquote>{}</blockquote>",
    "<table><tr><td>{}</td></tr></table>",
]


def as_html(lines, chance):
    """Tags may part the letters of a construct, which must not join again."""

    def parted(line):
        cut = chance.randrange(len(line))
        return f"{escape(line[:cut])}<i>{escape(line[cut:])}</i>"

    return "".join(chance.choice(BLOCKS).format(parted(line)) for line in lines)


MAKERS = {
    "html": as_html,
    "epub": lambda lines, chance: books.epub_of([as_html(lines, chance)]),
    "docx": lambda lines, _: books.docx_of(
        "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in lines)
    ),
    "odt": lambda lines, _: books.odt("".join(f"<t:p>{escape(line)}</t:p>" for line in lines)),
    "pdf": lambda lines, _: printed(column(20, 60, *lines)),
    "vtt": lambda lines, _: vtt(*((n, n + 1, escape(line)) for n, line in enumerate(lines))),
}


def letters(text):
    return regex.sub(r"[\W_]", "", text)


@pytest.mark.parametrize("kind", MAKERS)
def test_every_letter_reaches_the_planner_as_a_word(read, kind):
    chance = random.Random(kind)
    pieces = LOOKALIKES if kind == "vtt" else LOOKALIKES + IN_BRACKETS
    for _ in range(40):
        lines = [chance.choice(["", " "]).join(chance.choices(pieces, k=3)) for _ in range(8)]
        lines = ["It began with these words.", *lines, "It ended with these."]
        book = read(f"a.{kind}", MAKERS[kind](lines, chance), keep_all=kind in ("pdf", "vtt"))
        left_out = []
        scanner = MarkupScanner({"happy": "happy"}, lambda *entry, to=left_out: to.append(entry))
        events = scanner.push(MappedText.as_written(book.text, 0)) + scanner.flush()
        said = "".join(each.text for each in events if isinstance(each, MappedText))
        assert letters(said) == letters("".join(lines)), book.text
        assert {reason for _, reason in left_out} <= {"markup"}
        assert [e for e in events if not isinstance(e, MappedText | Boundary | Heading)] == []


def test_a_chapters_title_is_its_own_words(read):
    titles = ["The <think> tag", "[pause: 2s] in C:\\my_files"]
    book = read("a.html", "".join(f"<h1>{escape(title)}</h1><p>It is so.</p>" for title in titles))
    assert [chapter.title for chapter in book.chapters] == titles
