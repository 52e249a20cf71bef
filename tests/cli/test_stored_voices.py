"""The operator sees every stored voice, shares one, and hands them over."""

import shutil

import pytest

from tests.support.fakes import ToneEngine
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


def test_a_key_has_one_label_whatever_it_was_called_or_wherever_it_stored(
    run, store, monkeypatch, tmp_path
):
    first = store.add("Asha", "hi", REFERENCE, None, OLD)
    store.add("Meera", "hi", REFERENCE, None, Caller(OLD.digest, "unnamed"))
    assert {each.owner for each in store.voices()} == {first.owner}
    copied = VoiceStore(tmp_path / "there").add("Ravi", "hi", REFERENCE, None, OLD)
    shutil.copytree(tmp_path / "there" / copied.id, tmp_path / "voices" / "copy")
    monkeypatch.setenv("VAAK_API_KEY", "old,new")
    assert run("voices", "give", "--from", first.owner, stdin=b"new").code == 0
    assert {each.name for each in store.voices(NEW)} == {"Asha", "Meera", "Ravi"}


@pytest.mark.parametrize("typed", [b"new name=desk", b"new"])
def test_nothing_is_given_to_a_key_that_is_not_known(run, store, typed):
    voice = store.add("Asha", "hi", REFERENCE, None, OLD)
    assert run("voices", "give", "Asha", stdin=typed).code == 2
    assert store.voices(OLD) == [voice]


def test_no_other_user_can_read_what_is_stored(store, tmp_path, serve):
    voice = store.add("priya", "hi", REFERENCE, None, OLD)
    store.consents.add("Asha", "hi", recording(tone(1)), OLD)
    store.give("priya", NEW)
    (folder := tmp_path / "voices" / voice.id).chmod(0o755)  # As an earlier Vaak left it.
    serve(ToneEngine())
    assert [each for each in folder.parent.rglob("*") if each.stat().st_mode & 0o077] == []
