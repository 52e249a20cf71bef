"""What surrounds a work is listed and not spoken, and the work keeps its shape."""

import io
import zipfile

import pytest

from tests.books.test_work import titles
from tests.support import books
from vaak.text.mapped import MappedText
from vaak.text.markup.events import Boundary
from vaak.text.markup.scanner import MarkupScanner

PROSE = "The river rose in the night, and by morning it had\ncovered the lower fields. " * 8


def said(book):
    """Its words, with a slash wherever layout ends a sentence."""
    scanner = MarkupScanner({}, lambda *_: None)
    events = scanner.push(MappedText.as_written(book.text, 0)) + scanner.flush()
    text = "".join("\0" if isinstance(e, Boundary) else getattr(e, "text", "") for e in events)
    return " / ".join(filter(None, map(str.strip, text.split("\0"))))


def lost(book):
    return [(each.reason, each.text) for each in book.left_out]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (
            "<caption>Crops<thead><tr><td>State<td>Area (km<sup>2</sup>)"
            "<tbody><tr><th rowspan=2> Goa <td> 4 <tr><td>5",
            "Crops / State: Goa; Area (km²): 4. / State: Goa; Area (km²): 5.",
        ),
        (
            "<tr><td><th colspan=2>Rain<tr><td><th>May<th>June<tr><th>Pune<td><td>9",
            "May. / Pune; Rain, June: 9.",
        ),
        (
            "<tr><th>A<th>B<tr><td>1<td>2<tr><th>C<th>D<tr><td>3<td>4<tr><th>All<th>6",
            "A: 1; B: 2. / C: 3; D: 4. / C: All; D: 6.",
        ),
        (
            "<tr><th>Name<td>Asha<tr><th>Age<td>3<tr><th>Ward<td>7<tr><th>Bed<td>2",
            "Name , Asha , / Age , 3 , / Ward , 7 , / Bed , 2 ,",
        ),
        ("<tr><td>Rain falls<br>Seeds wake", "Rain falls / Seeds wake"),
    ],
)
def test_a_table_is_read_with_its_columns_names(read, table, words):
    assert said(read("a.html", f"<table>{table}</table>")) == words


def test_a_table_that_lays_out_a_page_is_read_as_paragraphs(read):
    page = '<table role="presentation"><tr><th>News<th>Sport<tr><td>Rain<td>Chess</table>'
    assert said(read("a.html", page)) == "News / Sport / Rain / Chess"


def test_what_a_table_hides_is_listed_once(read):
    rows = "<tr><th>A<th>B<i hidden>sort</i><tr><td>1<td>2<tr hidden><td>x<td>y<tr><td>3<td>4"
    book = read("a.html", f"<table>{rows}</table>")
    assert said(book) == "A: 1; B: 2. / A: 3; B: 4."
    assert lost(book) == [("hidden", "x y"), ("hidden", "sort")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p>Rain falls<br>On the hill,<br>And stops</p>"),
        ("a.html", "<pre>Rain falls\nOn the hill,\nAnd stops</pre>"),
        ("a.html", '<div class="stanza"><p>Rain falls<p>On the hill,<p>And stops</div>'),
        ("a.html", '<p class="poem"><span class="i0">Rain falls</span>On the hill, And stops</p>'),
        ("a.txt", "Rain falls\r\nOn the hill,\r\nAnd stops"),
        ("a.md", "Rain falls  \nOn the hill,  \nAnd stops"),
        ("a.md", "Rain falls\\\nOn the hill,\nAnd stops"),
    ],
)
def test_lines_of_verse_do_not_run_together(read, name, content):
    assert said(read(name, content)) == "Rain falls / On the hill, And stops"


def test_wrapped_prose_runs_on(read):
    assert "/" not in said(read("a.txt", PROSE))
    assert "/" not in said(read("a.html", PROSE.replace("\n", "<br>")))


def test_a_poem_in_an_indian_script_is_not_taken_for_a_legacy_font(read):
    assert said(read("a.html", "<p>" + "মেঘ এল<br>\n" * 30 + "</p>")).count("/") == 29


@pytest.mark.parametrize(
    ("attributes", "text"),
    [
        ('type="a" start="26"', "* (Z) x\n* (AA) y"),
        ('type="I" start="4"', "* (iv) x\n* (v) y"),
        ('style="list-style-type: lower-alpha"', "* (A) x\n* (B) y"),
        ("reversed", "2. x\n1. y"),
    ],
)
def test_a_list_is_counted_as_it_is_shown(read, attributes, text):
    assert read("a.html", f"<ol {attributes}><li>x<li>y</ol>").text == text


def test_end_tags_may_be_missing(read):
    menu = '<div><a href="/a">A</a><a href="/b">B</a><a href="/c">C</a></div>'
    page = f"<head><title>T</title><body>{menu}<article>{'<p><font size=2>It fell.' * 5000}"
    assert read("a.html", page).text == "\n\n".join(["It fell."] * 5000)


def test_a_note_is_known_by_its_links_both_ways(read):
    text = '<p>The town shrank.<a id="r" href="{}#n">2</a> See answer <a href="#q">3</a>.</p>'
    note = '<p id="n"><a href="{}#r">2</a> By half.</p>'
    page = read("a.html", text.format("") + note.format(""))
    epub = read("a.epub", books.epub_of([text.format("c8.xhtml"), note.format("c9.xhtml")]))
    for book in (page, epub):
        assert book.text == "The town shrank. See answer 3."
        assert lost(book) == [("note_mark", "2"), ("note", "2 By half.")]


def test_a_link_one_way_or_to_a_heading_makes_no_note(read):
    text = '<p>Go to rule.<a id="r" href="#n">2</a></p>'
    for target in ('<p id="n">2 Be kind.</p>', '<h2 id="n"><a href="#r">2</a> Be kind</h2>'):
        assert lost(read("a.html", text + target)) == []


def test_a_headline_and_a_standfirst_are_said_once_but_a_refrain_is_kept(read):
    lead, refrain = "The island has a boat again after a month.", "Row on, row on, " * 4
    page = f"""<title>Ferry runs</title><meta property="og:type" content="article"><article>
      <p>Ferry runs</p><h1>Ferry runs</h1><h2>{lead}</h2><p>{lead}</p><p>{refrain}<p>{refrain}
      </article>"""
    book = read("a.html", page)
    assert lost(book) == [("site", "Ferry runs"), ("site", lead)]
    assert book.text.count("Row on") == 8


def from_wikisource(pages, about):
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(books.epub_of([*pages, about]))) as plain:
        last = f"c{9 - len(pages)}.xhtml"
        with zipfile.ZipFile(data, "w") as marked:
            for name in plain.namelist():
                content = plain.read(name).replace(last.encode(), b"about.xhtml")
                source = b'<source xmlns="dc">https://hi.wikisource.org/</source></metadata>'
                content = content.replace(b"</metadata>", source)
                marked.writestr(name.replace(last, "about.xhtml"), content)
    return data.getvalue()


def test_wikisources_contents_and_credits_are_left_out(read):
    rows = '<tr><td><a href="c8.xhtml">वर्षा</a><td>१<tr><td><a href="c7.xhtml">धूप</a><td>९'
    pages = [f"<p>भूमिका</p><div><p>सूची</p></div><div><table>{rows}</table></div>", "वर्षा", "धूप"]
    book = read("a.epub", from_wikisource(pages, "<p>Be a volunteer.</p>"))
    assert said(book) == "भूमिका / वर्षा / धूप"
    assert [reason for reason, _ in lost(book)] == ["contents", "contents", "publisher"]


def test_a_titled_table_of_rising_pages_is_the_contents(read):
    page = "<h2>Contents</h2><p class=pagenum>vi</p><table><tr><td>Rice<td>{}"
    page += "<tr><td>Salt<td>5<tr><td>Oil<td>9</table>Hi"
    assert read("a.html", page.format(1)).text == "Hi"
    assert "Salt" in read("a.html", page.format(80)).text


def test_a_transcribers_insertions_do_not_break_their_sentence(read):
    text = (
        "It was calm\n[Footnote: See [2].\n\nOr not.]\nand still, as\n\n[Illustration: A pond]\n\n"
        "ponds are.[1]\n\n[Illustration]\n\nIt rained [Footnote: never closed.\n\n[1] Mostly.\n"
    )
    book = read("a.txt", text)
    assert said(book) == "It was calm and still, as ponds are. / It rained Footnote: never closed."
    assert [r for r, _ in lost(book)] == ["note", "picture", "note_mark", "picture", "note"]
    assert all(text[slice(*each.span)] == each.text for each in book.left_out)
    assert book.text.index("It rained") == text.index("It rained")
    assert read("a.txt", text, keep_all=True).left_out == ()


@pytest.mark.parametrize(
    ("heading", "title"),
    [("{n}\n\n\n{t}", "{n}. {t}"), ("{n}.", "{n}"), ("{n}. {t}", "{n}. {t}"), ("{t}", "{t}")],
)
def test_a_plain_texts_contents_are_left_out_and_its_chapters_are_found(read, heading, title):
    parts = [{"n": n, "t": t} for n, t in [("I", "RAIN"), ("II", "SUN"), ("III", "WIND")]]
    contents = "CONTENTS\n\n" + "\n".join("{n}. {t}  7".format(**part) for part in parts)
    body = "".join(f"\n\n{heading.format(**part)}\n\n{PROSE}" for part in parts)
    book = read("a.txt", contents + body)
    assert lost(book) == [("contents", contents)]
    assert titles(book) == [title.format(**part) for part in parts]


def test_lists_that_are_neither_contents_nor_chapters_are_kept(read):
    book = read(
        "a.txt", f"Contents\n\nOne tent\nTwo pegs\nA rope\n\n1. Pitch\n\n2. Sleep\n\n{PROSE}"
    )
    assert (book.left_out, book.chapters) == ((), ())
