"""A book's script reads exactly as the book does, and can be mended."""

import asyncio
import random
from html import escape

import pytest

from tests.books.test_pdf import column, printed
from tests.books.test_words_stay_text import IN_BRACKETS, LOOKALIKES, MAKERS
from tests.support import books
from vaak.books.opening import options_for
from vaak.books.script.writing import script_of
from vaak.errors import BadInput
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.front_end import FrontEnd
from vaak.synthesis.planner import Planner
from vaak.synthesis.source import WholeText
from vaak.text.splitting.packing import NARRATION

PIECES = [
    *LOOKALIKES,
    *("[pause: 2s]", "[laughs]", "[", "]", "Chapter 3", "It rained.", "$x^2$", "₹40", "कमरा 21"),
    *("<!-- chapter -->", "<!--\\ chapter: x -->", "<!-- left out (note): a", "<!-- cue:", "):"),
    *("<!-- unread: page 1: x -->", "vaak-script: 1", "© 2020 A Press. All rights reserved."),
    *("*** START OF THE PROJECT GUTENBERG EBOOK X ***", "*** END OF THE PROJECT GUTENBERG EBOOK"),
]


def with_notes(lines, chance):
    """Something is left out of each line, perhaps in the middle of a word or of an escape."""

    def block(line):
        cut, tag = chance.randrange(len(line)), chance.choice(["p", "p", "h1", "li"])
        note = escape(" ".join(chance.choices(PIECES + IN_BRACKETS, k=3)))
        return f"<{tag}>{escape(line[:cut])}<span hidden>{note}</span>{escape(line[cut:])}</{tag}>"

    title = escape(" ".join(chance.choices(PIECES, k=2)))
    return f'<html lang="en-IN"><title>{title}</title>{"".join(map(block, lines))}</html>'


def as_markdown(lines, chance):
    ends = ["\n", "\n\n", "\r\n\r\n", "\n\n# "]
    return "".join(line + chance.choice(ends) for line in lines)


KINDS = MAKERS | {"htm": with_notes, "md": as_markdown}


def heard(book, front_end, **options):
    """All that decides the audio."""
    options = options_for(book, Options(**options))
    said = []
    for cue in book.cues or [None]:
        request = front_end.request(
            WholeText(cue.text if cue else book.text), options, has_listener=False
        )
        planner = Planner(request, NARRATION, is_converted=book.is_converted)
        for each in asyncio.run(planner.all_segments()):
            position = each.spoken.span(0, 1).start
            chapter = sum(chapter.start <= position for chapter in book.chapters)
            said.append((each.text, each.written, each.pause, each.delivery, cue, chapter))
    return said, [each.title for each in book.chapters], book.title, book.author, book.duration


def lost(book):
    return [(e.reason, e.text.split(), e.page, e.file) for e in book.left_out], book.unread


@pytest.fixture(scope="module")
def front_end():
    return FrontEnd(Settings.load(vaak_model="svara"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_script_reads_as_its_book_does(read, front_end, kind):
    chance = random.Random(kind)
    pieces = [each for each in PIECES if kind != "pdf" or each.isascii()]
    for _ in range(25):
        lines = [chance.choice(["", " "]).join(chance.choices(pieces, k=3)) for _ in range(5)]
        lines += chance.choices(pieces, k=3)
        chance.shuffle(lines)
        lines = ["It began with these words.", *lines, "It ended with these."]
        book = read(f"a.{kind}", KINDS[kind](lines, chance), keep_all=chance.random() < 0.2)
        script = script_of(book)
        saved = chance.choice([script, script.replace("\n", "\r\n").encode("utf-16")])
        again, normalize = read("script.md", saved), chance.random() < 0.8
        expected = heard(book, front_end, normalize=normalize)
        assert heard(again, front_end, normalize=normalize) == expected, script
        assert lost(again) == lost(book), script


SCRIPT = """\
---
title: Crossing
author: Asha Rao
language: en
vaak-script: 1
---

<!-- chapter -->
# The Ferry

It cost \\$5.<!-- left out (note_mark, b/c9.xhtml): 7 -->

<!-- chapter -->
<!-- unread: b/c8.xhtml: its file is missing -->
# The Island

We landed.
"""


def test_a_script_is_light_enough_to_edit(read):
    pages = {
        "b/c9.xhtml": '<h1>The Ferry</h1><p>It cost $5.<a epub:type="noteref" href="#n">7</a></p>',
        "b/c8.xhtml": None,
        "b/c7.xhtml": "<h1>The Island</h1><p>We landed.</p>",
        "b/nav.xhtml": "<p></p>",
    }
    assert script_of(read("a.epub", books.epub(dict.fromkeys("abc", ""), extra=pages))) == SCRIPT


def test_an_editors_changes_are_obeyed(read):
    mended = SCRIPT.replace("The Island", "The Isle").replace("<!-- unread", "<!-- was unread")
    book = read("a.md", mended + "\n<!-- Chapter: Home -->\n<!-- chapter is short -->\nWe left.")
    assert [each.title for each in book.chapters] == ["The Ferry", "The Isle", "Home"]
    assert not book.unread
    assert read("a.md", SCRIPT.replace("<!-- chapter -->\n", "", 1)).chapters[0].start == 0


def test_an_unread_page_stands_in_its_place(read):
    pages = [column(20, 60, f"This is page {name}.") for name in ("one", "two", "three")]
    data = bytes(printed(*pages))
    second = data.index(b"stream\n", data.index(b"endstream\n") + 10) + 7
    script = script_of(read("a.pdf", data[:second] + b"x" * 20 + data[second + 20 :]))
    assert script.index("page one") < script.index("<!-- unread: page 2") < script.index("three")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("7 -->", "7", "line 11 that is not closed"),
        ("note_mark", "noted", "line 11 that gives 'noted'"),
        ("vaak-script: 1", "vaak-script: 2", "not a script of format 1"),
        ("language: en", "language en", "front matter that cannot be read"),
        ("language: en", "duration: long", "should give its duration"),
        ("We landed", "<!-- cue: 0:01 to 0:02 -->We", "the words above it have no time"),
        ("# The Ferry", "<!-- cue: soon -->", "line 9 that should give its times"),
        ("# The Ferry", "<!-- cue: 0:02 to 0:01 -->", "ends too early"),
    ],
)
def test_a_slip_of_the_editors_is_named(read, old, new, cause):
    with pytest.raises(BadInput, match=cause):
        read("a.md", SCRIPT.replace(old, new))
