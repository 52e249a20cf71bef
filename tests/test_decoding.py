"""Files that Windows saves read as their UTF-8 twins do, and damaged ones are refused."""

import random

import pytest

from tests.support import books
from vaak.batch.sheet import Sheet
from vaak.books.book import Reading
from vaak.books.opening import open_book
from vaak.decoding import decode_text
from vaak.dictionaries.reading import read_entries
from vaak.errors import BadInput
from vaak.server.keys import KeyRing, digest_of
from vaak.settings import Settings
from vaak.text.lexicon import read_dictionary

WORDS = "“CAFÉ” costs £5 – or €6, voilà\xa0»…"
SAVED = {
    "utf-8-sig": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}
BOOKS = {
    "a.txt": WORDS,
    "a.md": f"---\ntitle: Café\n---\n# Café\n{WORDS}",
    "a.srt": f"1\n00:00:01,000 --> 00:00:02,000\n{WORDS}\n",
    "a.html": f"<title>Café</title><p>{WORDS}</p>",
    "says-utf-8.html": f'<meta charset="utf-8"><p>{WORDS}</p>',
    "says-latin.html": f'<meta charset="ISO-8859-1"><p>{WORDS}</p>',
}


@pytest.fixture(params=SAVED)
def saved(request):
    return SAVED[request.param]


def opened(path, data):
    path.write_bytes(data)
    return open_book(path, Reading())


@pytest.mark.parametrize("name", BOOKS)
def test_a_book_reads_as_its_twin(tmp_path, saved, name):
    book = opened(tmp_path / name, saved(BOOKS[name]))
    assert book == opened(tmp_path / name, BOOKS[name].encode())
    assert "“CAFÉ” costs £5 – or €6" in book.text


def test_dictionaries_and_keys_read_as_their_twins(tmp_path, saved):
    for text in ("café = ka fay\r\n", '{"café": "ka fay"}'):
        assert read_entries(saved(text), "d") == read_entries(text.encode(), "d") != []
    (path := tmp_path / "file").write_bytes(saved("# Café\r\nNo equals sign"))
    with pytest.raises(BadInput, match="line 2: write it as"):
        read_dictionary(path)
    path.write_bytes(saved("secret-0123456789ab name=desk # Café\r\n"))
    ring = KeyRing(Settings.load(vaak_api_key_file=path))
    assert ring.find(digest_of(b"secret-0123456789ab")).name == "desk"


def test_an_empty_file_is_empty(saved):
    assert decode_text(saved(""), "a") == ""


def test_a_page_may_declare_another_encoding(tmp_path):
    page = '<meta charset="Shift_JIS"><p>こんにちは</p>'.encode("shift_jis")
    assert opened(tmp_path / "a.html", page).text == "こんにちは"


@pytest.mark.parametrize(
    "text", ["वह घर आया।", "नमस्ते, दुनिया।", "அவன் வீடு", "یہ کتاب ہے", "It’s the café’s."]
)
def test_utf_8_with_any_one_byte_damaged_is_refused(text):
    data = text.encode()
    for place in range(len(data)):
        with pytest.raises(BadInput, match="is damaged at line 2"):
            decode_text(b"One\n" + data[:place] + b"\xff" + data[place + 1 :], "a")


def test_what_is_not_text_is_refused():
    chance = random.Random(0)
    halved = "नमस्ते".encode("utf-16")[:-1]
    for data in (books.cover(), halved, *(chance.randbytes(100) for _ in range(20))):
        with pytest.raises(BadInput, match="Save it as UTF-8"):
            decode_text(data, "a")
    with pytest.raises(BadInput, match="is damaged at line 2"):
        Sheet("name\nवह घर".encode()[:-1], "a.csv", ["name"])


def test_a_chapter_with_a_damaged_byte_is_named(tmp_path):
    pages = ["<p>It rained.</p>", "<p>वह घर आया।</p>".encode().replace(b"\xb5", b"\xff")]
    book = opened(tmp_path / "a.epub", books.epub_of(pages))
    assert [(each.part, each.cause) for each in book.unread] == [
        ("b/c8.xhtml", "its file is damaged")
    ]
