"""A thing is left out only when the file's structure says what it is, and then it is listed."""

import pytest

from tests.books.test_work import GUTENBERG, entry, words
from tests.support import books
from vaak.books.book import Unread
from vaak.books.losses import loss_lines, losses_of
from vaak.core import LeftOut


def lost(book):
    return [(each.reason, each.text) for each in book.left_out]


@pytest.mark.parametrize(
    "markup",
    [
        "<p>It said copyright 1962 on the flyleaf, and kept.</p>",
        "<p>© 1962, it said, and so she kept it.</p>",
        "<p>Contents:</p><ul><li>Flour</li><li>Salt, kept dry</li></ul>",
        '<div class="lot">A vase, kept well</div>',
        '<div class="references footnote toc imprint" id="nav">Ask who kept it.</div>',
        '<div class="pagebreak">She kept it.</div>',
        "<video src=a.mp4><p>She kept it.</p>",
        "<div><nav>Home</div><p>She kept it.</p>",
        "<head><title>A</title><p>She kept it.",
        "<p>Use <script> and <!-- as she kept them.</p>",
        "<p><![CDATA[She kept it.]]></p>",
        "<p>End of Project Gutenberg's day.</p><p>She kept it.</p>",
        "<font><p>" * 3000 + "She kept it.",
    ],
    ids=lambda markup: markup[:30],
)
def test_what_only_looks_like_furniture_is_spoken(read, markup):
    book = read("a.html", f"<p>It began.</p>{markup}")
    assert "kept" in book.text
    assert lost(book) == []


@pytest.mark.parametrize(
    ("markup", "reason", "text"),
    [
        ("<span hidden>Not yet</span>", "hidden", "Not yet"),
        ("<video>No player</video>", "media_fallback", "No player"),
        ('<img alt="A boat">', "picture", "A boat"),
        ("<svg><text>North</text></svg>", "picture", "North"),
        ("<button>Send</button>", "form_control", "Send"),
        ("<sup>[12]</sup>", "note_mark", "[12]"),
        ('<a href="#n">[12]</a>', "note_mark", "[12]"),
        ('<span class="pagenum">[Pg 12]</span>', "page_number", "[Pg 12]"),
        ('<span role="doc-footnote">See <b>Rao</b></span>', "note", "See Rao"),
    ],
)
def test_what_is_marked_is_listed_where_it_stood(read, markup, reason, text):
    book = read("a.html", f"<h1>One</h1><p>Pay $5 [now]{markup}, or go.</p>")
    assert lost(book) == [(reason, text)]
    assert book.text[book.left_out[0].span[0] :] == ", or go."


def test_a_title_and_links_into_the_book_are_its_contents(read):
    links = '<ul><li><a href="#a">Rain</a></li><li><a href="#b">Sun</a></li></ul>'
    book = read("a.html", f"<p>Contents:</p>{links}<ul><li>Flour</li></ul>")
    assert lost(book) == [("contents", "Contents:"), ("contents", "Rain Sun")]
    assert book.text == "* Flour"


def test_lists_tables_and_powers_keep_their_shape(read):
    table = "<table><tr><th>Area<td><p>4 m<sup>2</sup><td>a|b<tr><td><ul><li>x<li>y</ul></table>"
    book = read("a.html", f'<ol start="3"><li><p>Mix<li value="7">Bake</ol>{table}')
    assert book.text == "3. Mix\n\n7. Bake\n\n| Area | 4 m² | a\\|b |\n| x, y |"


def test_every_volume_is_read_and_a_text_keeps_its_positions(read):
    text = f"My shelf.\r\n\r\n{GUTENBERG}\n{GUTENBERG.replace('tide', 'moon')}"
    book = read("a.txt", text)
    assert words(book) == (
        "My shelf. The tide came in. It went out again. The moon came in. It went out again."
    )
    assert book.text.index("The moon") == text.index("The moon")
    assert [text[slice(*each.span)] for each in book.left_out] == [e.text for e in book.left_out]


def test_what_word_marks_is_listed_and_its_fields_are_read(read):
    body = """<w:p><w:r><w:t>Pay </w:t></w:r><w:del><w:r><w:delText>ten</w:delText></w:r></w:del>
      <w:fldSimple><w:r><w:t>five</w:t></w:r></w:fldSimple>
      <m:oMath xmlns:m="math"><m:r><m:t>x+1</m:t></m:r></m:oMath>
      <w:novel><w:r><w:t>More</w:t></w:r></w:novel></w:p>"""
    book = read("a.docx", books.docx_of(body))
    assert book.text == "Pay five$x+1$"
    assert lost(book) == [("tracked_deletion", "ten"), ("unsupported", "More")]
    assert ("running_head", "A running head") in lost(read("a.docx", books.docx()))


def test_what_opendocument_marks_is_listed(read):
    body = """<t:tracked-changes><t:deletion><t:p>ten</t:p></t:deletion></t:tracked-changes>
      <t:p>Pay <t:annotation><t:creator>Asha</t:creator><t:p>Why?</t:p></t:annotation>five</t:p>"""
    book = read("a.odt", books.odt(body))
    assert book.text == "Pay five"
    assert lost(book) == [("tracked_deletion", "ten"), ("comment", "Why?")]


def test_a_chapter_that_is_only_a_picture_is_unread_but_a_cover_or_a_plate_is_not(read):
    picture = '<img src="a.png"/>'
    pages = [picture, "<p>It fell.</p>", picture, f"<h1>Sun</h1>{picture}", picture, "<p>Home.</p>"]
    contents = entry("c8.xhtml", "Rain") + entry("c6.xhtml", "Sun") + entry("c4.xhtml", "Home")
    assert read("a.epub", books.epub_of(pages, contents)).unread == (
        Unread('the chapter "Sun" (b/c6.xhtml)', "it is only a picture"),
    )


def test_a_missing_chapter_is_unread(read):
    book = read("a.epub", books.epub_of([None, "<p>It shone.</p>"]))
    assert book.text == "It shone."
    assert book.unread == (Unread("b/c9.xhtml", "its file is missing"),)


def test_the_planners_losses_join_the_readers_in_order(read):
    book = read("a.html", "<h1>[Да]</h1><p hidden>No</p>")
    losses = losses_of(book, [LeftOut((0, 2), "markup"), LeftOut((2, 7), "unreadable")])
    assert losses["left_out"] == [
        {"span": [2, 7], "reason": "unreadable", "text": "[Да]"},
        {"span": [7, 7], "reason": "hidden", "text": "No"},
    ]
    assert loss_lines(losses) == ["Left out: unreadable 1, hidden 1."]
    assert loss_lines(losses_of(read("a.txt", "Yes."), [])) == []


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        ("<mfrac><mn>1</mn><mn>2</mn></mfrac>", r"$\frac{1}{2}$"),
        ("<msup><mn>2</mn><mn>3</mn></msup>", "$2^{3}$"),
        ("<msqrt><mi>x</mi><mo>+</mo><mn>9</mn></msqrt>", r"$\sqrt{x + 9}$"),
    ],
)
def test_the_figures_of_a_formula_do_not_run_together(read, formula, written):
    book = read("a.html", f"<p>Take <math>{formula}</math> of it.</p>")
    assert book.text.split() == f"Take {written} of it.".split()
