"""Which pages get OCR, and what is said of those that it cannot read. Tesseract is real."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pypdfium2
import pytest
from fpdf import FPDF
from fpdf.enums import TextMode
from PIL import ImageFilter

from tests.books.test_pdf import GOOD_PAGES, HINDI, column, hindi_pdf, joined, printed, scanned
from vaak.books.pdf import bilingual, junk
from vaak.books.pdf.faults import faults_of
from vaak.books.pdf.ocr_cache import OcrCache
from vaak.books.pdf.page import Line, Page
from vaak.books.pdf.tesseract import Word
from vaak.cli import main
from vaak.errors import BadInput

NOTICE = [
    "The district office will stay closed on Monday for the festival.",
    "All applications must reach the registrar before the end of June.",
    "Those who apply later will have to wait until the following year.",
]
JUNK = ["afftm 14\\41q, 3TER Staf ticiacr ftLi cf R4bc'w Piui) bclIdii", "Hqffiqlilq FTTR2T fu qq"]


def picture_of(data):
    return pypdfium2.PdfDocument(bytes(data))[0].render(scale=3, grayscale=True).to_pil()


def scan_of(picture, lines=()):
    """With the text that a scanner lays over it."""
    document = FPDF(format=[side * 25.4 / 72 / 3 for side in picture.size])
    document.add_page()
    document.image(picture, 0, 0, document.w, document.h)
    document.set_font("Times", size=11)
    document.text_mode = TextMode.INVISIBLE
    for left, top, _, text in lines:
        document.set_xy(left - 1, top - 3.2)
        document.cell(text=text)
    return document.output()


def notice(layer=()):
    return scan_of(picture_of(printed(column(20, 60, *NOTICE))), column(20, 60, *layer))


@pytest.fixture
def only_models(tmp_path, monkeypatch):
    """Leaves Tesseract with these alone."""
    listed = subprocess.check_output(["tesseract", "--list-langs"], text=True)
    installed = Path(re.search('"(.+)"', listed)[1])

    def keep(*models):
        (folder := tmp_path / "models").mkdir()
        for model in models:
            shutil.copy(installed / f"{model}.traineddata", folder)
        monkeypatch.setenv("TESSDATA_PREFIX", str(folder))
        return folder

    return keep


def test_a_scanners_junk_is_read_again_in_the_pages_own_language(read):
    book = read("a.pdf", scan_of(picture_of(hindi_pdf()), column(10, 25, *JUNK)))
    assert book.text.split() == " ".join(HINDI).split()
    assert not book.unread


def test_a_scanners_good_text_is_kept_unless_ocr_is_forced(read):
    layer = [NOTICE[0].replace("Monday", "Friday"), *NOTICE[1:]]
    kept, forced = read("a.pdf", notice(layer)), read("a.pdf", notice(layer), ocr="always")
    assert ("Friday" in kept.text, kept.notes, kept.unread) == (True, (), ())
    assert forced.text == " ".join(NOTICE)


@pytest.mark.parametrize(
    "layer",
    [[NOTICE[0].replace("closed", "cIosccl"), *NOTICE[1:]], NOTICE[:1]],
    ids=["bad", "short"],
)
def test_a_scanners_flawed_text_is_mended_or_else_named(read, monkeypatch, layer):
    assert read("a.pdf", notice(layer)).text == " ".join(NOTICE)
    monkeypatch.setenv("PATH", "")
    book = read("a.pdf", notice(layer))
    assert "The district office" in book.text
    assert "apt install tesseract-ocr" in book.unread[0].cause


def test_with_ocr_forbidden_junk_does_not_pass_for_right(tmp_path, capsys):
    (path := tmp_path / "a.pdf").write_bytes(joined(printed(*GOOD_PAGES), notice(JUNK)))
    assert main(["text", str(path), "--ocr", "never"]) == 1
    assert re.search("page 4: .*not language.*OCR is turned off", capsys.readouterr().err)
    assert main(["text", str(path), "--ocr", "never", "--pages", "1-3"]) == 0


def test_each_page_is_read_in_its_own_language(read):
    book = read("a.pdf", joined(notice(), scanned(hindi_pdf()), notice()))
    assert book.text.split() == " ".join(NOTICE + HINDI + NOTICE).split()


def bilingual_scan():
    page, hindi = picture_of(printed(column(20, 120, *NOTICE))), picture_of(hindi_pdf())
    page.paste(hindi, (80, 300))
    return scan_of(page)


def test_one_page_may_have_two_languages(read):
    assert read("a.pdf", bilingual_scan()).text.split() == " ".join(HINDI + NOTICE).split()


def test_a_script_whose_model_is_missing_is_named_and_not_spoken(read, only_models):
    only_models("eng")
    book = read("a.pdf", bilingual_scan(), language="hi")
    assert book.text == " ".join(NOTICE)
    assert "apt install tesseract-ocr-hin " in book.unread[0].cause
    with pytest.raises(BadInput, match=r"models that it has \(eng\)"):
        read("a.pdf", scanned(hindi_pdf()))


def test_a_blurred_page_is_named_without_advice_to_install_what_is_there(read):
    blurred = picture_of(printed(column(20, 60, *NOTICE * 3))).filter(ImageFilter.GaussianBlur(4))
    book = read("a.pdf", joined(printed(*GOOD_PAGES), scan_of(blurred, column(20, 60, *JUNK))))
    assert [each.part for each in book.unread] == ["page 4"]
    assert not re.search(r"tesseract-ocr(-hin|-eng)? ", book.unread[0].cause)
    assert "afftm" not in book.text


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_page_that_was_scanned_the_wrong_way_up(read, degrees):
    page = picture_of(printed(column(20, 60, *NOTICE * 2))).rotate(degrees, expand=True)
    assert read("a.pdf", scan_of(page)).text.split() == " ".join(NOTICE * 2).split()


def test_a_ruled_tables_cells_stay_whole_and_in_their_rows(read):
    rows = [
        ("Kind of ward", "Daily rate"),
        ("General ward with oxygen and a nurse at night", "5200"),
        ("Intensive care with a ventilator and a doctor", "11500"),
    ]
    document = FPDF()
    document.add_page()
    document.set_font("Times", size=12)
    document.set_y(60)
    with document.table(rows, width=110, padding=2):
        pass
    book = read("a.pdf", scan_of(picture_of(document.output()).rotate(0.5, fillcolor=255)))
    assert book.text.split("\n\n") == [", ".join(row) for row in rows]


def test_a_column_of_figures_stays_with_its_rows(read):
    wards = ["General ward", "Shared room", "Private room", "Intensive care", "Day care"]
    rates = ["5200", "8000", "9750", "11500", "3100"]
    book = read(
        "a.pdf", scan_of(picture_of(printed(column(20, 60, *wards) + column(150, 60, *rates))))
    )
    assert book.text.split("\n\n") == [f"{a}, {b}" for a, b in zip(wards, rates, strict=True)]


def test_odd_text_that_the_page_really_shows_is_kept(read):
    chance = random.Random(1)
    keys = [
        " ".join("".join(chance.choices("bdfhkmnprt", k=7)) for _ in range(5)) for _ in range(4)
    ]
    assert junk.strange_words(keys + NOTICE)
    keys += NOTICE
    book = read("a.pdf", printed(column(20, 60, *keys)))
    assert (book.text.split(), book.notes, book.unread) == (" ".join(keys).split(), (), ())


def faults_in(*texts):
    return faults_of([Page(0, 800, [Line(text, 11, 0, 0, 9, 9, 0) for text in texts])])


@pytest.mark.parametrize(
    "line",
    [
        "SBIN0001234 HDFC0000240 27AAPFU0939F1ZV 1,20,000 Rs.500/- 04/05/2020",
        "Thiruvananthapuram Kozhikode Visakhapatnam Bhubaneswar Tiruchirappalli",
        "f(x) = sin(kx) + dy/dx cos(wt) sqrt(xy) lim exp(ikx)",
        "getElementById(nodeId).appendChild(newNode); self.max_len[idx]",
        "kisan har din subah khet mein kaam karne jaata hai",
        HINDI[0],
    ],
)
def test_tables_codes_and_equations_need_no_ocr(line):
    assert faults_in(*[line] * 8) == {}


@pytest.mark.parametrize(
    "lines",
    [
        ["".join(chr(ord(e) - 29) if e.isalpha() else e for e in line) for line in NOTICE],
        [*NOTICE, *["fdlku gj fnu lqcg [ksr esa dke djus tkrk gSA fo|ky; 'kq: fd;k x;k FkkA"] * 2],
        ["भा रत वि वि धा ओं का देशदे हैं। लेकिलेकिन हिं दीहिं दी की आधि का रि क भा षा दुनिदुनिया में है।"] * 2,
    ],
    ids=["broken map", "legacy font amid English", "doubled syllables"],
)
def test_text_that_is_no_language_is_not_trusted(lines):
    assert faults_in(*lines)


@pytest.mark.parametrize(
    ("hindi", "english", "right"),
    [
        ("कोविड-49", "aifas—i9", "कोविड-19"),
        ("077-2223292,", "0771-2223292,", "0771-2223292,"),
        ("धारा-45", "ara-45", "धारा-45"),
        ("धारा-45", "ara-62", "धारा-45"),
    ],
)
def test_the_digit_one_is_put_back(hindi, english, right):
    ours, theirs = (Word(Line(e, 9, 0, 0, 50, 9, 0), ("1",), 9, 20) for e in (hindi, english))
    assert [word.text for word in bilingual.with_word([ours], theirs)] == [right]


def test_results_are_kept_until_the_page_or_the_model_changes(read, tmp_path, only_models):
    models = only_models("eng")

    def entries_after(data):
        book = read("a.pdf", data, cache_dir=tmp_path)
        assert book.text.startswith("The district office")
        return {path: path.stat().st_ino for path in (tmp_path / "ocr").iterdir()}

    first = entries_after(notice())
    assert entries_after(notice(JUNK)) == first  # A new answer would be a new file.
    (path,) = first
    whole = path.read_bytes()
    for damaged in (b"", whole[:-20], whole[:40] + b"\0\1\2" + whole[43:]):
        path.write_bytes(damaged)
        entries_after(notice())
        assert path.read_bytes()[10:] == whole[10:]  # The header has the time.
    os.utime(models / "eng.traineddata", (1, 1))
    assert len(entries_after(notice())) == 2
    assert len(entries_after(scan_of(picture_of(printed(column(20, 60, NOTICE[0])))))) == 3


def test_a_cache_that_cannot_be_written_is_only_noted(read, tmp_path):
    (tmp_path / "ocr").touch()
    book = read("a.pdf", notice(), cache_dir=tmp_path)
    assert book.text == " ".join(NOTICE)
    assert "are not kept" in book.notes[-1]


def test_results_that_go_unused_are_removed(tmp_path):
    cache = OcrCache(tmp_path)
    for key in ("old", "used"):
        cache.put(key, "words")
        os.utime(tmp_path / "ocr" / f"{key}.gz", (1, 1))
    cache.get("used")
    cache.remove_unused()
    assert (cache.get("old"), cache.get("used")) == (None, "words")
