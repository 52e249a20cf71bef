"""Born-digital PDFs that draw their parts out of order, over each other, or with makeshifts."""

import pytest

from tests.books.test_typeset import PROSE, Sheet
from vaak.books.pdf.bilingual import with_known_ones
from vaak.books.pdf.page import Line
from vaak.books.pdf.tesseract import Word

LEFT = [*PROSE[:4], "the morning before they could go down to the town of"]
RIGHT = [
    "weavers, where the market was held on the first day of the",
    "week, and where the farmers of the valley sold what they",
    "had grown, and bought the salt and the cloth that they had",
    "need of, before they set out on the long road to their homes.",
]


@pytest.fixture
def sheet():
    return Sheet()


@pytest.fixture
def book(read, sheet):
    return lambda **reading: read("a.pdf", sheet.output(), **reading)


def test_the_left_column_is_read_first_though_it_is_drawn_last(sheet, book):
    sheet.column(RIGHT, left=315)
    sheet.column(LEFT, left=40)
    assert book().text == " ".join(LEFT + RIGHT)


def test_a_title_under_both_columns_does_not_come_between_them(sheet, book):
    sheet.column(LEFT, left=40)
    sheet.put(200, 310, "LET US WORK THIS OUT TOGETHER", 16)
    sheet.column(RIGHT, left=315)
    assert book().text.startswith(" ".join(LEFT + RIGHT))


def test_a_watermark_is_left_out_whole(sheet, book):
    sheet.column(PROSE)
    with sheet.rotation(45, 80, 330):
        sheet.put(80, 330, "Sample copy only", 34)
    found = book()
    assert found.text == " ".join(PROSE)
    assert [(e.reason, e.text) for e in found.left_out] == [("watermark", "Sample copy only")]
    assert book(keep_all=True).text.endswith("Sample copy only")


def test_slanted_print_that_crosses_no_text_is_read(sheet, book):
    sheet.column(PROSE)
    with sheet.rotation(45, 80, 600):
        sheet.put(80, 600, "Grand opening", 34)
    assert "Grand opening" in book().text


def test_a_frame_that_overlaps_the_text_cuts_no_word(sheet, book):
    right = sheet.put(60, 200, "They bring the latest tools for production")
    sheet.rect(right - 12, 185, 60, 30)
    sheet.rect(right + 48, 185, 60, 30)
    sheet.put(right + 55, 208, "Hello")
    assert "tools for production" in book().text


def test_a_ledger_is_read_an_entry_at_a_time(sheet, book):
    for left in (60, 160, 260, 360):
        sheet.line(left, 180, left, 260)
    for left, y in ((60, 180), (60, 200), (260, 238), (60, 260)):
        sheet.line(left, y, 360, y)
    for left, name in ((65, "Date"), (165, "Particulars"), (265, "Amount")):
        sheet.put(left, 194, name)
    sheet.column(["May 1", "May 2"], 214, 65)
    sheet.column(["Sales", "Cash"], 214, 165)
    sheet.column(["400", "200"], 214, 265)
    sheet.put(265, 252, "600")
    assert book().text.split("\n\n") == [
        "Date: May 1; Particulars: Sales; Amount: 400.",
        "Date: May 2; Particulars: Cash; Amount: 200.",
        "Amount: 600.",
    ]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("It leans at 60", " to the wall.", "60°"),
        ("The water is at 37", "C now.", "37°C"),
        ("The units stand for 10", " in this sum.", "10⁰"),
        ("Now find 7", " yourself.", "7⁰"),
    ],
)
def test_a_raised_zero(sheet, book, before, after, said):
    sheet.row(before, "^0", after)
    assert said in book().text


def test_an_underlined_plus(sheet, book):
    left = sheet.put(60, 200, "The error in 2+2 is ")
    right = sheet.put(left, 200, "+")
    sheet.put(right, 200, "1 at most.")
    sheet.line(left, 201.3, right, 201.3)
    assert book().text == "The error in 2+2 is ±1 at most."


def test_a_sign_of_sets_makes_an_equation(sheet, book):
    left = sheet.put(sheet.row("Now find ", "/A"), 200, "\xc7", font="Symbol")
    sheet.put(sheet.put(left + 3, 200, "B", style="I"), 200, " yourself.")
    assert book().text == r"Now find $A\cap B$ yourself."


def test_small_capitals_keep_their_spaces(sheet, book):
    left = 60
    for word in ("SONG:", "A", "METHOD", "OF", "SINGING"):
        left = sheet.put(sheet.put(left, 200, word[0], 17), 200, word[1:], 13.5) + 4.5
    assert "SONG: A METHOD OF SINGING" in book().text


def test_chosen_pages_lose_their_running_heads(sheet, book):
    for number in range(184, 189):
        sheet.put(60, 60, f"Trial Balance {number}" if number % 2 else f"{number} Accountancy")
        sheet.column(PROSE)
        sheet.add_page()
    assert book(pages="2").text == " ".join(PROSE)


def test_an_equation_at_the_foot_is_no_running_head(sheet, book):
    for power in "234":
        sheet.column(PROSE)
        sheet.row("/y", " = ", "/x", f"^{power}", baseline=790)
        sheet.add_page()
    assert book().text.count("$y = x^") == 3


@pytest.mark.parametrize(("pieces", "named"), [("", []), ("578", ["page 1"])])
def test_a_page_whose_equations_came_apart_is_named(sheet, book, pieces, named):
    sheet.column(PROSE)
    for baseline in (400, 440, 480):
        sheet.put(100, baseline, "\xe5", font="Symbol")
    for number, piece in enumerate(pieces):
        sheet.put(110, 410.5 + 40 * number, piece)
    assert [each.part for each in book().unread] == named


def test_a_figure_gets_back_its_one_from_the_text_layer():
    def at(text, left):
        return Line(text, 12, left, 100, left + 14, 112, 0)

    words = [Word(at(text, left), ("a",), 12, 95) for text, left in (("3", 50), ("7", 90))]
    mended = with_known_ones(words, [at("13", 48), at("15", 90)])
    assert [word.text for word in mended] == ["13", "7"]


def test_a_gap_across_both_columns_does_not_shuffle_them(sheet, book):
    sheet.column(RIGHT, 290, 315)
    sheet.column(PROSE, 290, 40)
    sheet.column(LEFT, 200, 40)
    sheet.column(RIGHT, 200, 315)
    assert " ".join(book().text.split()) == " ".join(LEFT + PROSE + RIGHT + RIGHT)


def test_a_dot_between_factors_is_times(sheet, book):
    sheet.row("So ", "/y", " = 3", "/t", "^2", " . 2 for all of them.")
    assert book().text == r"So $y = 3t^{2} \cdot 2$ for all of them."


def test_a_subscript_is_told_by_its_own_letter(sheet, book):
    sheet.row("/n", "_1", " = ", "/c")
    sheet.put(300, 202.5, "(10.4)")
    assert "n_{1}" in book().text or "n₁" in book().text
