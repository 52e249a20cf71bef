"""Only the work is read, and it is told into its own chapters."""

import io

import pytest
from docx import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from tests.support import books
from vaak.books.chapters import choose_chapters
from vaak.errors import BadInput

GUTENBERG = """The Project Gutenberg eBook of Tides

Title: Tides

*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***

Produced by some volunteers

The tide came in.

It went out again.

*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***

Its long licence follows.
"""
KRUTI_DEV = ";g ,d NksVh lh dgkuh gS ftlesa fdlku vkSj mldk cSy [ksr esa dke djrs gSaA " * 3


def words(book):
    return " ".join(book.text.replace("#", "").split())


def titles(book):
    return [chapter.title for chapter in book.chapters]


def entry(href, title, inner=""):
    return f'<li><a href="{href}">{title}</a><ol>{inner}</ol></li>'


AS_HTML = "".join(f"<p>{each}</p>" for each in GUTENBERG.split("\n\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", GUTENBERG),
        ("a.txt", GUTENBERG.replace("\n", "\r\n")),
        ("a.html", AS_HTML),
        ("a.epub", books.epub_of([AS_HTML], "")),
    ],
    ids=["text", "windows", "html", "epub"],
)
def test_gutenbergs_boilerplate_is_left_out_and_named(read, name, content):
    book = read(name, content)
    assert words(book) == "The tide came in. It went out again."
    assert [each.reason for each in book.left_out] == ["gutenberg", "gutenberg"]
    assert "long licence" in read(name, content, keep_all=True).text


def test_a_publishers_pages_and_verse_numbers_are_left_out(read):
    pages = [
        '<section epub:type="imprint"><p>Set in type by us.</p></section>',
        "<p>Copyright © 2020 A Press.</p>",
        '<div class="stanza"><div>The gulls go by<span class="lnum">10</span></div>'
        "<div>And <i>so</i>on return.</div></div>",
    ]
    assert words(read("a.epub", books.epub_of(pages, ""))) == "The gulls go by<br> And soon return."
    assert "by10" in read("a.epub", books.epub_of(pages, ""), keep_all=True).text


def test_chapters_come_from_the_contents_and_go_into_parts(read):
    pages = [
        '<p id="p">PART ONE</p><p><a id="a"></a>Rain</p><p>It fell all day.</p>'
        '<h2 id="s">Later</h2><p>It stopped.</p><p id="b">Sun</p><p>It shone at last.</p>',
        "<h1>190</h1><p>They went home.</p>",
    ]
    rain = entry("c9.xhtml#a", "Rain", entry("c9.xhtml#s", "Later"))
    part = entry("c9.xhtml#p", "Part One", rain + entry("c9.xhtml#b", "Sun"))
    book = read("a.epub", books.epub_of(pages, part + entry("c8.xhtml", "Home")))
    assert titles(book) == ["Rain", "Sun", "Home"]
    assert [each.title for each in choose_chapters(book, "2-")] == ["Sun", "Home"]


def test_a_plain_text_has_chapters_where_it_names_them(read):
    text = "A Tale\n\nCHAPTER I.\n\nIt began in May.\n\nCHAPTER II. Rain\n\nIt ended in June.\n"
    assert titles(read("a.txt", text)) == ["CHAPTER I.", "CHAPTER II. Rain"]


@pytest.mark.parametrize("ending", ["\r", "\r\n", "  \n"])
def test_a_script_has_its_title_and_chapters_however_its_lines_end(read, ending):
    script = "---\ntitle: Sky\n---\n\n# Rain\nIt fell.\n\n# Sun\nIt shone.\n"
    book = read("a.md", script.replace("\n", ending))
    assert (book.title, titles(book)) == ("Sky", ["Rain", "Sun"])


def test_chapters_that_the_book_lacks_are_refused(read):
    book = read("a.md", "[cast: A = en_male]\n\n# One\nFirst.\n\n# Two\n[voice: A] Second.")
    for wrong, cause in [("3", "within 1 to 2"), ("2-1", "rising"), ("one", "2-5,9")]:
        with pytest.raises(BadInput, match=cause):
            choose_chapters(book, wrong)


def test_a_saved_page_gives_its_article_and_title(read):
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "News", "Login"))
    story = "The ferry to the island ran again on Monday, after a month of storms. " * 4
    page = f"""<html><head><title>Ferry runs again | The Daily</title></head><body>
      <div class="menu"><ul>{menu}</ul></div><article><h1>Ferry runs again</h1>
      <p>{story}<sup><a href="#n">[1]</a></sup></p><p class="advertisement">Buy now</p>
      <p>Fares are the same.</p>
      </article><footer><a href="/privacy">Privacy policy</a></footer></body></html>"""
    book = read("a.html", page)
    assert words(book) == f"Ferry runs again {story}Fares are the same."
    assert book.title == "Ferry runs again"
    assert [(each.reason, each.text) for each in book.left_out] == [
        ("site", "Home News Login"),
        ("note_mark", "[1]"),
        ("site", "Buy now"),
        ("site", "Privacy policy"),
    ]


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def test_a_drop_cap_is_joined_to_its_word(read):
    document, frame = Document(), OxmlElement("w:framePr")
    frame.set(qn("w:dropCap"), "drop")
    document.add_paragraph("O")._p.get_or_add_pPr().append(frame)
    document.add_paragraph("nce it rained.")
    assert read("a.docx", saved(document)).text == "Once it rained."


def test_a_legacy_font_is_refused_by_its_name_or_by_its_looks(read):
    document = Document()
    document.add_paragraph().add_run(KRUTI_DEV[:40]).font.name = "Kruti Dev 010"
    with pytest.raises(BadInput, match="legacy font Kruti Dev 010"):
        read("a.docx", saved(document))
    with pytest.raises(BadInput, match="legacy font"):
        read("a.txt", KRUTI_DEV)
    code = "Call getUserName(items[index]) and then setWindowTitle(rows[first]); " * 9
    assert read("a.txt", code).text == code
