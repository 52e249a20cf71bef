"""The operator sees every stored voice, shares one, and hands them over."""

import pytest

from tests.support.signals import recording, tone
from vaak.core import Reference
from vaak.server.keys import digest_of
from vaak.voices.owners import ANYONE, Caller
from vaak.voices.store import VoiceStore

OLD, NEW, OTHER = (Caller(digest_of(name.encode()), name) for name in ("old", "new", "other"))
REFERENCE = Reference(tone(1))


@pytest.fixture
def store(tmp_path):
    return VoiceStore(tmp_path / "voices")


def test_voices_of_one_name_are_told_apart_and_one_is_shared(run, store):
    first, second = (store.add("Asha", "hi", REFERENCE, None, each) for each in (OLD, OTHER))
    rows = [row.split() for row in run("voices", "--model", "svara").out.splitlines()[-2:]]
    assert {row[0]: row[-1] for row in rows} == {first.id: first.owner, second.id: second.owner}
    refused = run("voices", "remove", "Asha")
    assert refused.code == 2
    assert f"{second.id} ({second.owner})" in refused.err
    assert run("voices", "share", first.id).out == "Shared Asha\n"
    assert [store.load("Asha", each).id for each in (ANYONE, OTHER)] == [first.id, second.id]
    assert "already has a voice" in run("voices", "share", second.id).err


def test_a_new_key_gets_all_that_the_old_one_had(run, store, monkeypatch):
    voice = store.add("Asha", "hi", REFERENCE, None, OLD)
    consent = store.consents.add("Asha", "hi", recording(tone(1)), OLD)
    monkeypatch.setenv("VAAK_API_KEY", "new")
    assert "Add it first" in run("voices", "give", "--from", voice.owner, stdin=b"nwe\n").err
    assert voice.owner in run("voices", "give", "--from", "nobody", stdin=b"new\n").err
    assert run("voices", "give", "--from", voice.owner, stdin=b"new\n").code == 0
    assert [each.id for each in store.voices(NEW)] == [voice.id]
    assert store.consents.get(consent.id, NEW).name == "Asha"
    assert store.voices(OLD) == store.consents.newest_first(OLD) == []
