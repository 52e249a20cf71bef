"""PDFs, and the real Tesseract on those whose text layer is broken or missing."""

import io
import subprocess

import pypdfium2
import pytest
from fpdf import FPDF
from PIL import Image

from vaak.books.book import Unread
from vaak.errors import BadInput

HINDI = [
    "किसान हर दिन सुबह खेत में काम करने जाता है।",
    "विद्यालय 14 सितंबर 1949 को शुरू किया गया था।",
    "इस साल बारिश अच्छी हुई और फसल भी बहुत अच्छी रही।",
]


def printed(*pages):
    """Each line is its left and top in millimetres, its size, and its text."""
    document = FPDF()
    for lines in pages:
        document.add_page()
        for left, top, size, text in lines:
            document.set_font("Times", size=size)
            document.text(left, top, text)
    return document.output()


def column(left, top, *texts):
    return [(left, top + 5 * n, 11, text) for n, text in enumerate(texts)]


def test_nothing_comes_into_the_middle_of_a_sentence(read):
    first = [
        *column(
            20, 60, "The road ran north beside the river", "for a mile, and then it turned into"
        ),
        *column(
            110, 60, "the hills, where the old fort¹ stood", "among trees that nobody had culti-"
        ),
        (20, 200, 8, "1 The fort is a ruin."),
        (100, 230, 11, "7"),
    ]
    second = [
        (20, 40, 11, "Figure 2: The fort."),
        *column(20, 90, "vated since the war had ended."),
        (100, 230, 11, "8"),
    ]
    assert read("a.pdf", printed(first, second)).text == (
        "The road ran north beside the river for a mile, and then it turned into the hills, where "
        "the old fort stood among trees that nobody had culti-\nvated since the war had ended."
        "\n\nFigure 2: The fort."
    )


@pytest.mark.parametrize(
    ("letter", "rest", "opening"), [("I", "T was", "It was"), ("A", "storm was", "A storm was")]
)
def test_a_drop_cap(read, letter, rest, opening):
    lines = column(32, 60, f"{rest} near, and all the boats", "had come in to the harbour.")
    assert read("a.pdf", printed([(20, 65, 30, letter), *lines])).text.startswith(opening)


def test_chapters_come_from_the_outline(read):
    document = FPDF()
    document.set_font("Times", size=11)
    for title, text in [("Rain", "It fell all day."), ("Sun", "It shone at last.")]:
        document.add_page()
        document.start_section(title)
        document.text(20, 60, text)
    assert [each.title for each in read("a.pdf", document.output()).chapters] == ["Rain", "Sun"]


def hindi_pdf():
    """Its text layer has the glyphs in the order in which they are drawn."""
    font = subprocess.check_output(["fc-match", "-f", "%{file}", "Lohit Devanagari:lang=hi"])
    document = FPDF(format=(150, 70))
    document.add_font("Hindi", fname=font.decode())
    document.set_font("Hindi", size=14)
    document.set_text_shaping(True)
    document.set_auto_page_break(False)
    document.add_page()
    document.set_y(20)
    document.multi_cell(0, 9, "\n".join(HINDI), align="L")
    return bytes(document.output())


def scanned(data):
    picture = io.BytesIO()
    page = pypdfium2.PdfDocument(data)[0]
    page.render(scale=300 / 72, grayscale=True).to_pil().save(picture, "PDF", resolution=300)
    return picture.getvalue()


@pytest.mark.parametrize("make", [hindi_pdf, lambda: scanned(hindi_pdf())], ids=["broken", "scan"])
def test_tesseract_reads_it_with_its_numerals_right(read, make):
    stages = []
    book = read("a.pdf", make(), on_progress=lambda *step: stages.append(step))
    assert book.text.split() == " ".join(HINDI).split()
    assert "Tesseract read 1 of 1 pages in Hindi" in book.notes[0]
    assert stages[-1] == ("reading", 1, 1)


def test_without_tesseract_it_is_refused_with_the_line_that_installs_it(read, monkeypatch):
    data = hindi_pdf()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(BadInput, match=r"text layer.*apt install tesseract-ocr tesseract-ocr-hin"):
        read("a.pdf", data)


def joined(*files):
    document = pypdfium2.PdfDocument.new()
    for data in files:
        document.import_pages(pypdfium2.PdfDocument(bytes(data)))
    document.save(whole := io.BytesIO())
    return whole.getvalue()


GOOD_PAGES = [column(20, 60, f"The {word} came.") for word in ("rain", "sun", "wind")]


def pictured(picture, typed):
    document = FPDF()
    document.add_page()
    document.image(picture, 0, 0, 210, 270)
    document.set_font("Times", size=9)
    document.text(*typed)
    return document.output()


def stamped_scan():
    lines = column(20, 60, *(f"The office will stay closed on {day} this week." for day in DAYS))
    page = pypdfium2.PdfDocument(bytes(printed(lines)))[0]
    return pictured(page.render(scale=3, grayscale=True).to_pil(), (20, 150, "Signed by A. Rao"))


DAYS = ("Monday", "Tuesday", "Friday")


@pytest.mark.parametrize("make", [hindi_pdf, lambda: scanned(hindi_pdf()), stamped_scan])
def test_a_page_that_needs_tesseract_is_named_and_the_rest_are_read(read, monkeypatch, make):
    data = joined(printed(*GOOD_PAGES), make())
    monkeypatch.setenv("PATH", "")
    book = read("a.pdf", data)
    assert "The wind came." in book.text
    assert [each.part for each in book.unread] == ["page 4"]
    assert "apt install tesseract-ocr" in book.unread[0].cause


def test_a_scan_that_bears_a_stamp_is_read(read):
    book = read("a.pdf", joined(printed(*GOOD_PAGES), stamped_scan()))
    assert "closed on Tuesday" in book.text
    assert book.text.count("Signed by A. Rao") == 1
    assert not book.unread


def test_an_illustration_and_a_blank_page_are_not_unread(read):
    plate = pictured(Image.radial_gradient("L"), (20, 275, "The moon over the harbour"))
    book = read("a.pdf", joined(printed(*GOOD_PAGES, []), plate))
    assert "The moon over the harbour" in book.text
    assert not book.unread


@pytest.mark.parametrize("landmark", [b"stream\n", b"4 0 obj"])
def test_a_damaged_page_is_named(read, landmark):
    data = printed(*GOOD_PAGES)
    start = data.index(landmark) + (12 if landmark == b"stream\n" else 0)
    data[start : start + 16] = b"\xff" * 16
    book = read("a.pdf", data)
    assert book.unread == (Unread("page 1", "it is damaged"),)
    assert "The sun came." in book.text


def lost(book):
    return [(each.reason, each.text, each.page) for each in book.left_out]


@pytest.mark.parametrize("head", ["Amount due: Rs 4,500", "Question {}", "Total : {}"])
def test_what_only_stands_where_a_running_head_would_is_spoken(read, head):
    pages = [[(20, 15, 11, head.format(n)), *page] for n, page in enumerate(GOOD_PAGES, start=1)]
    book = read("a.pdf", printed(*pages))
    assert lost(book) == []
    assert book.text.count(head[:5]) == 3


def test_a_line_that_recurs_in_the_margin_is_spoken_once(read):
    book = read("a.pdf", printed(*([*page, (20, 285, 8, "Keep it dry")] for page in GOOD_PAGES)))
    assert book.text.count("Keep it dry") == 1
    assert lost(book) == [("running_head", "Keep it dry", 2), ("running_head", "Keep it dry", 3)]


def test_dot_leaders_are_contents_only_if_they_point_into_the_book(read):
    entries = [f"{name} ........ {n}" for n, name in enumerate(("Tuition", "Bus", "Meals"), 2)]
    assert lost(read("a.pdf", printed(column(20, 60, *entries), *GOOD_PAGES))) == []
    chapters = [column(20, 60, entry.split()[0], "It is paid in June.") for entry in entries]
    book = read("a.pdf", printed(column(20, 60, *entries), *chapters))
    assert lost(book) == [("contents", " ".join(entries), 1)]


def test_small_print_is_a_note_only_if_a_mark_calls_it(read):
    text = ["The road ran north beside the river for a mile, to the old fort", "on the far hill."]
    foot = (20, 250, 8, "1 Find the fort on a map.")
    assert lost(read("a.pdf", printed([*column(20, 60, *text), foot]))) == []
    book = read("a.pdf", printed([*column(20, 60, *text), (42.3, 63.5, 7, "1"), foot]))
    assert lost(book) == [("note_mark", "1", 1), ("note", foot[3], 1)]
    assert book.text == " ".join(text)


@pytest.mark.parametrize(
    ("pages", "words"), [("2", "sun"), ("3,1", "rain wind"), ("2-", "sun wind")]
)
def test_only_the_chosen_pages_are_read(read, pages, words):
    assert read("a.pdf", printed(*GOOD_PAGES), pages=pages).text.split()[1::3] == words.split()


@pytest.mark.parametrize("pages", ["0", "4", "3-2", "2-9", "", "one"])
def test_pages_that_it_lacks_are_refused(read, pages):
    with pytest.raises(BadInput, match="pages"):
        read("a.pdf", printed(*GOOD_PAGES), pages=pages)


@pytest.mark.parametrize("option", [{"pages": "1"}, {"ocr": "always"}])
def test_a_pdfs_options_are_refused_for_another_file(read, option):
    with pytest.raises(BadInput, match="is not a PDF"):
        read("a.md", "It rained.", **option)
