"""Born-digital PDFs: their signs, equations, tables and layout. Places are in points."""

import pytest
from fpdf import FPDF

PROSE = [
    "The road ran north beside the river for a mile, and then it",
    "turned into the hills, where an old fort stood among the",
    "trees that nobody had cut since the war, and so it went on",
    "until it came to the pass, where the carts had to wait for",
    "the morning before they could go down to the town below.",
]


class Sheet(FPDF):
    def __init__(self):
        super().__init__(unit="pt")
        self.add_page()

    def put(self, left, baseline, text, size=11, font="Times", style=""):
        """Gives the place where it ends."""
        self.set_font(font, style, size)
        self.text(left, baseline, text)
        return left + self.get_string_width(text)

    def row(self, *parts, baseline=200):
        """A part that begins with ^ is raised, with _ lowered, and with / italic."""
        left = 60
        for part in parts:
            shift = {"^": -4, "_": 2.5}.get(part[0], 0)
            text, style = part.lstrip("^_/"), "I" * (part[0] == "/")
            left = self.put(left, baseline + shift, text, 7 if shift else 11, style=style)
        return left

    def fraction(self, left, above, below, baseline=200):
        self.set_font("Times", size=11)
        widths = [self.get_string_width(part) for part in (above, below)]
        right = left + max(widths) + 2
        self.put((left + right - widths[0]) / 2, baseline - 7, above)
        self.put((left + right - widths[1]) / 2, baseline + 8, below)
        self.line(left, baseline - 3, right, baseline - 3)
        return right

    def column(self, lines, top=200, left=60, size=11):
        for number, text in enumerate(lines):
            self.put(left, top + 14 * number, text, size)

    def grid(self, rows, top=200):
        for number, cells in enumerate(rows):
            for place, text in enumerate(cells):
                self.rect(60 + 120 * place, top + 36 * number, 120, 36)
                self.column(text.split("\n"), top + 36 * number + 14, 65 + 120 * place)


@pytest.fixture
def sheet():
    return Sheet()


@pytest.fixture
def text(read, sheet):
    return lambda **reading: read("a.pdf", sheet.output(), **reading).text


def test_overprinted_bold_is_said_once(sheet, text):
    for nudge in (0, 0.3, -0.3):
        for left, words in (
            (60, "All"),
            (78, "the"),
            (95, "little"),
            (120, "wells"),
            (146, "fill"),
        ):
            sheet.put(left + nudge, 200 + nudge, words)
        sheet.put(162 + nudge, 200, "up.")
    assert text() == "All the little wells fill up."


def test_a_font_of_signs_gives_its_signs(sheet, text):
    sheet.put(60, 200, "n", font="ZapfDingbats")
    left = sheet.put(sheet.put(74, 200, "The angle "), 200, "q", font="Symbol")
    sheet.put(left, 200, " is small.")
    assert text() == "The angle θ is small."


@pytest.mark.parametrize(
    ("parts", "written"),
    [
        (["Water is H", "_2", "O here."], "Water is H₂O here."),
        (["It is 10", "^-3", " metres."], "It is 10⁻³ metres."),
        (["On the 1", "^st", " of May."], "On the 1st of May."),
        (["The town shrank.", "^2", " It grew."], "The town shrank. It grew."),
        (["Take ", "/x", "^n", " again."], "Take $x^{n}$ again."),
        (["So ", "/x", "^2", " + ", "/y", "_1", " = 4."], "So $x^{2} + y_{1} = 4$."),
    ],
)
def test_raised_and_lowered_glyphs(sheet, text, parts, written):
    sheet.row(*parts)
    assert text() == written


def test_a_fraction_stays_in_its_sentence(sheet, text):
    right = sheet.fraction(sheet.row("She ate ") + 1, "3", "14")
    sheet.put(right + 4, 200, "of the cake.")
    assert text() == r"She ate $\frac{3}{14}$ of the cake."


def test_an_underline_is_no_fraction(sheet, text):
    sheet.put(60, 200, "Total", style="U")
    sheet.put(63, 212, "cost")
    assert text() == "Total cost"


def test_a_determinant_is_announced_and_listed(read, sheet):
    left = sheet.row("We know that ") + 3
    for place, baseline, figure in ((4, 193, "1"), (24, 193, "2"), (4, 207, "3"), (24, 207, "4")):
        sheet.put(left + place, baseline, figure)
    for place in (left, left + 34):
        sheet.line(place, 183, place, 211)
    sheet.put(left + 40, 200, "is not zero.")
    book = read("a.pdf", sheet.output())
    assert book.text == r"We know that $\unreadable$ is not zero."
    assert [(e.reason, e.text, e.page) for e in book.left_out] == [("equation", "12 34", 1)]


def test_a_gloss_waits_for_the_end_of_the_paragraph(sheet, text):
    for number, line in enumerate(PROSE):
        sheet.put(60, 200 + 14 * number, line)
        if number in (1, 2):
            sheet.put(350, 200 + 14 * number, ("fort: a strong", "building")[number - 1], 9)
    assert text() == " ".join(PROSE) + "\n\nfort: a strong building"


def test_line_numbers_are_not_spoken(read, sheet):
    for number, line in enumerate(PROSE * 2):
        sheet.put(30, 200 + 14 * number, str(number + 11), 8)
        sheet.put(60, 200 + 14 * number, line)
    book = read("a.pdf", sheet.output())
    assert book.text.split() == " ".join(PROSE * 2).split()
    assert [e.reason for e in book.left_out] == ["line_number"] * 10


def test_a_title_is_whole_though_it_is_drawn_last(sheet, text):
    sheet.column(PROSE, top=300)
    sheet.put(60, 180, "Roads and", 26)
    sheet.put(60, 210, "Rivers", 26)
    sheet.put(60, 140, "Chapter 4", 15)
    assert text() == "# Chapter 4 Roads and Rivers\n\n" + " ".join(PROSE)


def test_a_ruled_table_keeps_its_names_over_a_page(sheet, text):
    sheet.grid([["Crop", "Season of\nsowing", "Tonnes"], ["Rice", "June", "40"]])
    sheet.add_page()
    sheet.grid([["Winter\nwheat", "November", "25"]])
    assert text().split("\n\n") == [
        "Crop: Rice; Season of sowing: June; Tonnes: 40.",
        "Crop: Winter wheat; Season of sowing: November; Tonnes: 25.",
    ]


def test_verse_keeps_its_lines(sheet, text):
    verse = [
        "The rain came over the hill at night,",
        "And woke the town",
        "Before the lamps were out",
    ]
    verse.append("Or any bird was down.")
    sheet.column(verse)
    assert text().splitlines() == [verse[0], f"{verse[1]}<br>", f"{verse[2]}<br>", verse[3]]


def test_a_numbered_list_is_not_taken_for_line_numbers(sheet, text):
    for number in range(1, 11):
        sheet.put(30, 200 + 14 * number, str(number))
        sheet.put(60, 200 + 14 * number, "Bring the form to the office by Monday.")
    assert text().count("Bring") == 10
    assert "7 Bring" in text()


def test_a_root_that_is_drawn_in_strokes(sheet, text):
    left = sheet.row("It is near ") + 2
    sheet.line(left, 195, left + 2, 201)
    sheet.line(left + 2, 201, left + 6, 190)
    sheet.line(left + 6, 190, left + 19, 190)
    sheet.put(sheet.put(left + 7, 200, "12") + 5, 200, "metres.")
    assert text() == r"It is near $\sqrt{12}$ metres."


def test_a_rupee_font_gives_the_rupee(read, sheet):
    sheet.put(sheet.put(sheet.row("It costs "), 200, "`", font="Courier"), 200, "40 now.")
    renamed = bytes(sheet.output()).replace(b"/Courier", b"/RupeeFo")
    assert read("a.pdf", renamed).text.replace("₹ ", "₹") == "It costs ₹40 now."
