"""PDFs, and the real Tesseract on those whose text layer is broken or missing."""

import io
import subprocess

import pypdfium2
import pytest
from fpdf import FPDF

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
            110, 60, "the hills, where the old fort stood", "among trees that nobody had culti-"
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


def test_one_broken_page_is_never_passed_over_though_a_picture_is(read, monkeypatch):
    def among_good_pages(data):
        pages = (column(20, 60, f"The {word} came.") for word in ("rain", "sun", "wind"))
        document = pypdfium2.PdfDocument(bytes(printed(*pages)))
        document.import_pages(pypdfium2.PdfDocument(data))
        document.save(whole := io.BytesIO())
        return whole.getvalue()

    broken, picture = among_good_pages(hindi_pdf()), among_good_pages(scanned(hindi_pdf()))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(BadInput, match="tesseract-ocr-hin"):
        read("a.pdf", broken)
    assert "No words could be read on these pages: 4." in read("a.pdf", picture).notes
