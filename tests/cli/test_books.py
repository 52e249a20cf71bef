"""Books in, and audiobooks out."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import books
from tests.support.fakes import ToneEngine
from tests.support.signals import decoded, tone
from vaak.audio.subtitles import cues_of
from vaak.core import TimedText
from vaak.files import claimed

LOCK = '<encryption><CipherReference URI="b/c9.xhtml"/></encryption>'


def probe(path):
    shown = ["-show_chapters", "-show_format", "-show_streams"]
    return json.loads(
        subprocess.check_output(["ffprobe", "-v", "error", "-of", "json", *shown, path])
    )


def narrate(run, name, data, *flags):
    Path(name).write_bytes(data)
    engine = ToneEngine(lambda _: [tone(1)])
    result = run("speak", name, "--report", "r.json", *flags, engine=engine)
    assert result.code == 0, result.err
    return json.loads(Path("r.json").read_text())["phrases"]


@pytest.mark.parametrize("kind", ["epub", "docx", "odt", "html", "pdf"])
def test_a_book_is_read_in_order_and_without_its_furniture(run, kind):
    phrases = narrate(run, f"book.{kind.upper()}", getattr(books, kind)(), "-o", "out.m4b")
    assert [phrase["expected"] for phrase in phrases] == books.SPOKEN
    found = probe("out.m4b")
    tags = found["format"]["tags"]
    assert (tags["title"], tags["artist"]) == (books.TITLE, books.AUTHOR)
    assert [each["tags"]["title"] for each in found["chapters"]] == list(books.CHAPTERS)
    assert books.SPOKEN[-1] in run("text", f"book.{kind.upper()}").out


@pytest.mark.parametrize("suffix", ["m4b", "m4a", "mp3"])
def test_chapters_cover_and_bit_rate(run, suffix):
    phrases = narrate(run, "b.epub", books.epub(), "-o", f"out.{suffix}", "--bit-rate", "32k")
    found = probe(f"out.{suffix}")
    first, second = found["chapters"]
    assert (float(first["start_time"]), first["end_time"]) == (0, second["start_time"])
    assert phrases[1]["end"] <= float(second["start_time"]) <= phrases[2]["start"] + 0.001
    streams = {each["codec_type"]: each for each in found["streams"]}
    assert (streams["video"]["disposition"]["attached_pic"], streams["video"]["width"]) == (1, 60)
    assert int(streams["audio"]["bit_rate"]) <= 34_000


def test_split_files_add_up_to_the_whole(run):
    narrate(run, "b.epub", books.epub(), "-o", "all.wav")
    narrate(run, "b.epub", books.epub(), "-o", "part.wav", "--split", "--subtitles", "part.srt")
    parts = [len(decoded(Path(f"part-0{n}.wav").read_bytes())) for n in (1, 2)]
    assert sum(parts) == len(decoded(Path("all.wav").read_bytes()))
    assert Path("part-02.srt").read_text().splitlines()[2] == "The Island"


def test_the_voice_follows_the_books_language_unless_one_is_named(run):
    book = books.epub({"एक": "नदी पार."}, language="mr-IN")
    assert narrate(run, "b.epub", book, "-o", "a.wav")[0]["voice"] == "mr_female"
    assert (
        narrate(run, "b.epub", book, "-o", "a.wav", "--voice", "hi_male")[0]["voice"] == "hi_male"
    )


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("b.pdf", lambda: books.pdf(is_scanned=True), "no text layer"),
        ("b.pdf", lambda: books.pdf(password="secret"), "is locked"),
        ("b.pdf", lambda: books.pdf()[:300], "is damaged"),
        ("b.epub", lambda: books.epub(extra={"META-INF/encryption.xml": LOCK}), "is locked"),
        ("b.epub", lambda: books.epub()[:-100], "is damaged"),
        ("b.epub", lambda: books.epub(extra={"big.xhtml": bytes(65 << 20)}), "limit of 64 MiB"),
        ("b.docx", lambda: b"Plain text", "is damaged"),
        ("b.docx", books.epub, "is damaged"),
        ("b.epub", lambda: books.epub(media_type="image/jpeg"), "only pictures"),
        ("b.mobi", lambda: b"BOOKMOBI", "is a Kindle file"),
        ("b.rtf", lambda: b"{\\rtf1 Hello}", "is a Rich Text file"),
        ("b.png", books.cover, "is an image file"),
        ("b.srt", lambda: b"Plain text", "has no cues"),
    ],
)
def test_a_book_that_cannot_be_read_has_its_cause_named(run, name, make, cause):
    Path(name).write_bytes(make())
    result = run("text", name)
    assert cause in result.err
    assert result.code == 2


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "vaak.books.epub.document", None)
    Path("b.epub").write_bytes(books.epub())
    assert "pip install '.[books]'" in run("text", "b.epub").err


@pytest.mark.parametrize(
    ("head", "encoding"),
    [("", "utf-8"), ("", "utf-16"), ('<meta charset="windows-1252">', "cp1252")],
)
def test_a_page_is_utf_8_unless_it_says_otherwise(run, head, encoding):
    page = f"<html>{head}<p>It cost €40 at the café.</p> Lië Mörä-Viçsäré.</html>"
    Path("a.html").write_bytes(page.encode(encoding))
    assert run("text", "a.html").out.startswith("It cost forty euros at the café.")


def test_chapters_are_listed_chosen_and_parted_by_a_gap(run):
    first, _, second, _ = narrate(run, "b.epub", books.epub(), "-o", "a.wav")
    assert second["start"] - first["end"] == pytest.approx(0.8 + 1 + 2.5)
    first, _, second, _ = narrate(run, "b.epub", books.epub(), "-o", "a.wav", "--chapter-gap", 4)
    assert second["start"] - first["end"] == pytest.approx(0.8 + 1 + 4)
    for command in ("speak", "text"):
        listed = run(command, "b.epub", "--list-chapters").out.splitlines()
        assert listed[2].split() == ["2", "9", "0.1", "The", "Island"]
    chosen = run("text", "b.epub", "--chapters", "2")
    assert chosen.out.split() == " ".join(books.SPOKEN[2:]).split()
    assert "page_number" in chosen.err
    narrate(run, "b.epub", books.epub(), "-o", "part.wav", "--split", "--chapters", "2")
    assert [path.name for path in Path().glob("part*")] == ["part-02.wav"]


def test_the_summary_tells_a_book_that_lost_something_from_one_that_did_not(run):
    Path("whole.html").write_text("<h1>Rain</h1><ul><li>It fell.</li></ul>")
    assert run("text", "whole.html").err == ""
    Path("b.epub").write_bytes(books.epub())
    result = run("text", "b.epub", "--report", "r.json")
    assert result.err == "Left out: note_mark 2, page_number 2, note 2, contents 1.\n"
    assert json.loads(Path("r.json").read_text())["left_out"][3] == {
        "span": [54, 54],
        "reason": "note",
        "text": "A note.",
        "file": "b/c9.xhtml",
    }


def test_a_chapter_that_cannot_be_read_is_named_and_the_rest_is_read(run):
    Path("b.epub").write_bytes(books.epub(extra={"b/c8.xhtml": '<img src="page.png"/>'}))
    result = run("text", "b.epub")
    assert result.code == 1
    assert "Could not read b/c8.xhtml: it is only a picture." in result.err
    assert books.SPOKEN[1] in result.out


def test_a_second_run_on_one_output_is_refused(run):
    Path("a.txt").write_text("Hello there.")
    with claimed(Path("a.wav")):
        result = run("speak", "a.txt", "-o", "a.wav", engine=ToneEngine())
    assert "Another run is writing" in result.err
    assert result.code == 2
    assert run("speak", "a.txt", "-o", "a.wav", engine=ToneEngine()).code == 0
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(
    ("script", "cue"),
    [
        ("**Bo**ld AT&amp;T", "Bold AT&amp;T"),
        ("Ask **Bo**b — of AT&amp;T.", "Ask Bob — of AT&amp;T."),
        ("It is [Nguyen](/wˈɪn/)'s — **Asha**'s **too**.", "It is Nguyen's — Asha's too."),
    ],
)
def test_a_cue_has_no_markup(run, script, cue):
    narrate(run, "a.md", script.encode(), "-o", "a.wav", "--subtitles", "a.vtt")
    assert Path("a.vtt").read_text().splitlines()[4] == cue


def test_a_cue_lasts_as_long_as_its_words_and_keeps_a_title_with_its_name():
    assert [cue.end for cue in cues_of([TimedText("₹12,34,56,789.50", 0, 9)])] == [9]
    slow = [TimedText("Mr.", 0, 1), TimedText("Rao", 1, 9)]
    assert [cue.text for cue in cues_of(slow)] == ["Mr. Rao"]
    times = [("Pay", 0, 1), ("₹12,34,567", 1, 6), ("to", 6, 6.5), ("Dr.", 6.5, 7), ("Rao.", 7, 7.3)]
    assert list(cues_of([TimedText(*each) for each in times]))[-1].text == "to Dr. Rao."
