"""`vaak text`."""

from pathlib import Path

from tests.support.books import epub_of
from tests.support.fakes import ToneEngine


def test_text_shows_a_sentence_a_line_however_the_file_was_saved(run):
    text = "डॉ. सेन आज आ गए हैं। कमरा 21\nखाली है। चाय भी तैयार है।\n"
    shown = "डॉक्टर सेन आज आ गए हैं।\n\nकमरा इक्कीस खाली है।\nचाय भी तैयार है।\n"
    Path("windows.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        run("text", "windows.txt", "--language", "hi").out
        == run("text", stdin=text.encode()).out
        == shown
    )
    assert run("text", stdin=text.encode("utf-16")).out == shown
    for encoded in ("Hello".encode("utf-16-le"), text.encode()[1:]):
        refused = run("text", stdin=encoded)
        assert "Save it as UTF-8" in refused.err
        assert refused.code == 2


def test_text_and_speak_read_a_file_alike(run):
    Path("s.md").write_text("कमरा 21 खाली है।\n\n[voice: en_male]\nRoom 22 is taken.")
    run("speak", "s.md", "-o", "a.wav", engine=(engine := ToneEngine()))
    shown = run("text", "s.md").out.strip().split("\n\n")
    assert (
        shown
        == sorted(engine.texts, reverse=True)
        == ["कमरा इक्कीस खाली है।", "Room twenty two is taken."]
    )


def test_a_documents_words_stay_text_without_normalising(run, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<h1>Tags</h1><p>Type [voice: nobody] for $5.</p>")
    assert run("text", page, "--no-normalize").out.split() == [
        "Tags.",
        "Type",
        "voice:",
        "nobody",
        "for",
        "$5.",
    ]


def test_a_script_is_printed_and_still_says_what_was_not_read(run):
    Path("a.epub").write_bytes(epub_of(["<p>It cost $5.</p>", '<img src="scan.png"/>']))
    script, book = run("text", "a.epub", "--script"), run("text", "a.epub")
    again = run("text", stdin=script.out.encode())
    assert (again.out, again.err) == (book.out, book.err)
    assert script.code == book.code == again.code == 1
    assert "Leave out --chapters" in run("text", "a.epub", "--script", "--chapters", 1).err
