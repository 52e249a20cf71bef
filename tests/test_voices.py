import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import openai
import pytest

from tests.support import ROOT
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, spoken
from tests.support.signals import recording, tone
from vaak.core import Reference
from vaak.errors import BadInput
from vaak.voices.store import VoiceStore

REFERENCE = Reference(tone(1), "Hum.")


def create(server, name, **extra):
    return server.sdk.audio.voices.create(
        name=name,
        audio_sample=recording(tone(2)),
        consent="cons_1",
        extra_body={"transcript": "नमस्ते", **extra},
    )


def test_a_voice_is_stored_used_and_deleted_as_seen_from_another_server(serve, tmp_path):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    one, other = serve(source), serve(source)
    voice = create(one, "आशा जी", language="mr")
    assert (voice.object, voice.type, voice.name) == ("audio.voice", "audio_sample", "आशा जी")
    record = json.loads((tmp_path / "voices" / voice.id / "voice.json").read_text())
    assert (record["format"], record["consent"], record["created_at"]) == (
        2,
        "cons_1",
        voice.created_at,
    )
    for path in ("/v1/voices", "/v1/audio/voices"):
        assert other.http.get(path).json()["voices"][-1]["id"] == voice.id
    for name in (voice.id, " आशा  जी"):
        assert other.speak("2", voice=name).status_code == 200
    assert source.texts == ["नमस्तेदोन"] * 2
    assert "cannot clone" in serve(ToneEngine(), vaak_model="piper").speak(voice=voice.id).text
    deleted = other.http.delete(f"/v1/audio/voices/{voice.id}").json()
    assert deleted == {"id": voice.id, "deleted": True, "object": "audio.voice.deleted"}
    assert one.speak(voice=voice.id).status_code == 400
    assert one.http.delete(f"/v1/audio/voices/{voice.id}").status_code == 404
    assert one.http.delete("/v1/audio/voices/hi_male").status_code == 400
    assert not list((tmp_path / "voices").iterdir())


def test_a_name_is_never_a_path_a_preset_or_taken(serve, tmp_path):
    server = serve(ScriptedTokens(None))
    first = create(server, "Asha")
    for name in (
        "../x",
        "a\\b",
        "..",
        "a\nb",
        "x" * 65,
        " HI_MALE",
        "Hindi (Male)",
        "Alloy",
        "ASHA",
        first.id,
    ):
        with pytest.raises(openai.BadRequestError) as caught:
            create(server, name)
        assert caught.value.param == "name"
    assert [path.name for path in tmp_path.glob("*/*")] == [first.id]


def test_of_racing_writers_exactly_one_wins(tmp_path):
    def add(_):
        try:
            return VoiceStore(tmp_path).add("Asha", "hi", REFERENCE, None)
        except BadInput:
            return None

    with ThreadPoolExecutor(8) as threads:
        assert len(list(filter(None, threads.map(add, range(8))))) == 1
    assert len(list(tmp_path.iterdir())) == 1


def test_a_copied_folder_is_the_same_voice_and_a_damaged_one_stops_nothing(tmp_path, caplog):
    here, there = VoiceStore(tmp_path / "here"), VoiceStore(tmp_path / "there")
    voice = here.add("Asha", "hi", REFERENCE, None)
    shutil.copytree(tmp_path / "here" / voice.id, tmp_path / "there" / "any name")
    (tmp_path / "there" / "broken").mkdir()
    (tmp_path / "there" / "broken" / "voice.json").write_text('{"format": 1')
    assert there.voices() == [voice]
    assert there.load("asha").reference.samples == pytest.approx(REFERENCE.samples, abs=1e-4)
    assert caplog.text.count("broken is damaged") == 1
    (tmp_path / "there" / "any name" / "recording.wav").write_text("RIFF")
    with pytest.raises(BadInput, match="damaged"):
        there.load("Asha")
    assert there.remove("Asha") == voice


def test_format_1_opens(tmp_path):
    """Spelt out, so that a change to the writer cannot change this too."""
    (folder := tmp_path / "v").mkdir()
    record = {"format": 1, "id": "voice_1", "name": "Asha", "language": "hi", "transcript": "Hum."}
    (folder / "voice.json").write_text(json.dumps(record | {"consent": None, "created_at": 5}))
    (folder / "codes.json").write_text('{"codec": "snac-1", "frames": [[0, 1, 2, 3, 4, 5, 6]]}')
    (folder / "recording.wav").write_bytes(recording(tone(1)))
    reference = VoiceStore(tmp_path).load("voice_1").reference
    assert (reference.transcript, len(reference.samples)) == ("Hum.", 24000)


ADD = """
import os, pathlib, resource, signal, sys
from tests.support.signals import tone
from vaak.core import Reference
from vaak.voices.store import VoiceStore
{fault}
reference = Reference(tone(1))
VoiceStore(pathlib.Path(sys.argv[1])).add("New", "en", reference, None)
"""
FAULTS = {
    "a full disk": "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))",
    "a kill": "pathlib.Path.rename = lambda *_: os._exit(9)",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_write_loses_no_voice_and_leaves_no_half_of_one(tmp_path, fault, caplog):
    store = VoiceStore(tmp_path)
    old = store.add("Old", "en", REFERENCE, None)
    code = ADD.format(fault=FAULTS[fault])
    done = subprocess.run(
        [sys.executable, "-Bc", code, tmp_path], cwd=ROOT, capture_output=True, check=False
    )
    assert done.returncode == 9 or b"The voice was not stored" in done.stderr
    assert (store.voices(), caplog.text) == ([old], "")
    assert store.add("New", "en", REFERENCE, None) in store.voices()


def test_a_voice_with_damaged_files_is_reported_and_can_be_removed(tmp_path):
    store, reference = VoiceStore(tmp_path), Reference(tone(1))
    folder = tmp_path / store.add("Asha", "hi", reference, None).id
    (folder / "recording.wav").write_bytes((folder / "recording.wav").read_bytes()[:1000])
    with pytest.raises(BadInput, match="damaged"):
        store.load("Asha")
    (folder / "voice.json").write_text("")
    store.remove("asha")
    assert store.add("Asha", "hi", reference, None).name == "Asha"


def test_a_text_that_names_a_stored_voice_often_holds_one_copy_of_it(serve, tmp_path):
    store = VoiceStore(tmp_path / "voices")
    store.add("Asha", "en", REFERENCE, None)
    server = serve(engine := ToneEngine(lambda _: [tone(0.1)]))
    assert server.speak("[voice: Asha] Hello. [voice: en_male] Hi. " * 10).status_code == 200
    references = [each.voice.reference for each in engine.asked if each.voice.reference]
    assert (len(references), len(set(references))) == (10, 1)
    store.remove("Asha")
    store.add("Asha", "en", replace(REFERENCE, samples=tone(2)), None)
    server.speak(voice="Asha")
    assert len(engine.asked[-1].voice.reference.samples) == 48_000


def test_a_voice_that_is_removed_as_it_loads_is_not_found(tmp_path, caplog):
    store = VoiceStore(tmp_path)

    def add_and_remove():
        for _ in range(150):
            store.add("Asha", "en", REFERENCE, None)
            store.remove("Asha")

    with ThreadPoolExecutor(1) as threads:
        changing, found = threads.submit(add_and_remove), set()
        while not changing.done():
            found.add(store.load("Asha") is not None)
    changing.result()
    assert False in found
    assert caplog.text == ""
