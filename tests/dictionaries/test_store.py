"""What is stored is whole, bounded and private, and opens as it was written."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from vaak.dictionaries import history, store
from vaak.dictionaries.entries import Entry, merged
from vaak.dictionaries.store import DictionaryStore
from vaak.errors import BadInput, NotFound
from vaak.voices.owners import ANYONE


def entries(**table):
    return [Entry(written=written, spoken=spoken) for written, spoken in table.items()]


@pytest.fixture
def named(tmp_path):
    return DictionaryStore(tmp_path)


def test_format_1_opens(named, tmp_path):
    data = (
        b'{"entry": {"written": "a", "spoken": "old"}, "since": 1, "until": 2}\n'
        b'{"entry": {"written": "a", "spoken": "new"}, "since": 2, "until": null}\n'
    )
    digest = hashlib.sha256(data).hexdigest()
    record = {"format": 1, "id": "dict_1", "name": "ours", "created_at": 1, "owner": None}
    record |= {"version": 2, "entry_count": 1, "stored_bytes": len(data), "sha256": digest}
    (folder := tmp_path / "pronunciation-dictionaries" / "dict_1").mkdir(parents=True)
    (folder / f"entries-{digest[:16]}.jsonl").write_bytes(data)
    (folder / "dictionary.json").write_text(json.dumps(record))
    assert [named.read("ours", ANYONE, n)[1] for n in (1, 2)] == [
        entries(a="old"),
        entries(a="new"),
    ]


def test_writers_lose_nothing_and_readers_see_whole_versions(named, tmp_path):
    named.put("ours", [], ANYONE)

    def add(number):
        own = DictionaryStore(tmp_path)
        own.change("ours", ANYONE, partial(merged, added=entries(**{f"w{number}": "x"})))
        record, found = named.read("ours", ANYONE)
        assert len(found) == record.version - 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(24)))
    assert len(named.read("ours", ANYONE)[1]) == 24
    files = list(tmp_path.glob("*/dict_*/*"))
    assert [each.stat().st_mode & 0o077 for each in files] == [0, 0]


def test_requests_that_come_together_share_one_lexicon(named):
    named.put("ours", entries(**{f"w{number}": "x" for number in range(2000)}), ANYONE)
    with ThreadPoolExecutor(4) as pool:
        lexicons = list(pool.map(lambda _: named.lexicon("ours", ANYONE), range(4)))
    assert len(set(map(id, lexicons))) == 1


def test_a_change_that_was_cut_short_leaves_the_earlier_version(named, tmp_path):
    named.put("ours", entries(a="b"), ANYONE)
    (left := next(tmp_path.glob("*/dict_*")) / "entries-0000000000000000.jsonl").write_text("{")
    assert DictionaryStore(tmp_path).read("ours", ANYONE)[1] == entries(a="b")
    named.put("ours", entries(a="c"), ANYONE)
    assert not left.exists()


def test_a_damaged_one_is_an_error_and_can_be_deleted(named, tmp_path):
    named.put("ours", entries(a="b", c="d"), ANYONE)
    path = next(tmp_path.glob("*/*/entries-*"))
    path.write_text(path.read_text().splitlines()[0])
    with pytest.raises(BadInput, match="damaged"):
        named.lexicon("ours", ANYONE)
    named.remove("ours", ANYONE)
    assert named.oldest_first(ANYONE) == []


def test_a_name_that_two_have_is_refused(named):
    ids = [named.add("ours", entries(a=spoken), ANYONE).id for spoken in "bc"]
    with pytest.raises(BadInput, match=", ".join(ids)):
        named.read("ours", ANYONE)
    assert named.read(ids[1], ANYONE)[1] == entries(a="c")


def test_the_oldest_versions_go_whole(named, monkeypatch):
    monkeypatch.setattr(history, "MOST_RETIRED", 3)
    for spoken in "wxyz":
        named.put("ours", entries(a=spoken, b=spoken, c="same"), ANYONE)
    assert named.read("ours", ANYONE, 3)[1] == entries(a="y", b="y", c="same")
    with pytest.raises(NotFound, match="3 to 4"):
        named.read("ours", ANYONE, 2)


def test_a_keys_limits_refuse_a_change_and_keep_what_was_there(named, monkeypatch):
    monkeypatch.setattr(store, "MOST_DICTIONARIES", 1)
    monkeypatch.setattr(store, "MOST_STORED_BYTES", 500)
    named.put("ours", entries(a="b"), ANYONE)
    for name, spoken in (("more", "b"), ("ours", "b" * 500)):
        with pytest.raises(BadInput, match="A key may keep"):
            named.put(name, entries(a=spoken), ANYONE)
    assert named.read("ours", ANYONE)[1] == entries(a="b")
