"""A voice that was stored in format 1 opens as shared, with its id."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.fakes import ScriptedTokens, ToneEngine
from tests.support.signals import recording, tone
from vaak.voices.owners import Caller
from vaak.voices.store import VoiceStore

ID = "voice_7aec50e8577127dc0ab9"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored_voice"), tmp_path / "voices" / ID)


def contents(directory):
    return {each: each.is_file() and each.read_bytes() for each in directory.rglob("*")}


def test_every_key_uses_it_and_nothing_is_written(serve, folder):
    before = contents(folder.parent)
    for each in (folder, folder.parent):
        each.chmod(0o555)
    server = serve(engine := ToneEngine(), vaak_api_key="one,two")
    for key in ("one", "two"):
        server.http.headers["authorization"] = f"Bearer {key}"
        listed = server.http.get("/v1/voices").json()["voices"][-1]
        assert listed.items() >= {"id": ID, "created_at": 1798262144, "shared": True}.items()
        assert server.speak(voice=ID).status_code == 200
        assert server.http.delete(f"/v1/audio/voices/{ID}").status_code == 403
    assert engine.asked[0].voice.reference.transcript == "नमस्कार"
    assert contents(folder.parent) == before
    for each in (folder, folder.parent):
        each.chmod(0o755)


def test_the_program_of_a_servers_only_key_still_deletes_and_stores(serve, folder):
    server = serve(ScriptedTokens(None), vaak_api_key="one")
    server.http.headers["authorization"] = "Bearer one"
    assert server.http.delete(f"/v1/audio/voices/{ID}").status_code == 200
    fields, files = {"name": "आशा", "transcript": "Hum."}, {"audio_sample": recording(tone(2))}
    stored = server.http.post("/v1/audio/voices", data=fields, files=files).json()
    assert stored["id"] != ID
    assert VoiceStore(folder.parent).voices()[0].owner.startswith("unnamed-")
    assert server.http.delete(f"/v1/audio/voices/{stored['id']}").status_code == 200


def test_it_is_whole_when_it_is_given_to_a_key(folder):
    store, before = VoiceStore(folder.parent), json.loads((folder / "voice.json").read_text())
    kept = {name: (folder / name).read_bytes() for name in ("recording.wav", "codes.json")}
    store.give("आशा", key := Caller("digest", "desk"))
    (moved,) = folder.parent.glob("*/voice.json")
    assert json.loads(moved.read_text()).items() >= (before | {"format": 2}).items()
    assert store.load(ID, key).reference.folder == moved.parent
    assert {name: (moved.parent / name).read_bytes() for name in kept} == kept
    assert not folder.exists()  # An earlier Vaak would let any key delete a folder of that name.
