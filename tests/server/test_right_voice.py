"""A refused setting, a slip of the fingers or a lost voice never gets another voice."""

import shutil

import pytest

from tests.server.test_owners import VOICES, reference, vendors_requests
from tests.support.fakes import ToneEngine
from tests.support.signals import tone
from tests.support.sockets import REALTIME, STREAM, response, send, until
from vaak.server.keys import digest_of
from vaak.voices.owners import Caller
from vaak.voices.store import VoiceStore

OLD, NEW, OTHER = (word * 16 for word in "abc")
LIKE_AN_ID = "SupportDeskAsha2026x"
MIXED = "This is the first sentence, which is English. यह दूसरा वाक्य हिंदी में है।"


@pytest.fixture
def engine():
    return ToneEngine(lambda _: [tone(0.1)])


@pytest.fixture
def store(tmp_path):
    return VoiceStore(tmp_path / "voices")


@pytest.fixture
def statuses(serve, engine, tmp_path):
    """Of every vendor's route, on a server that starts when it is first asked."""
    servers = []

    def ask(key, voice):
        if not servers:
            (keys := tmp_path / "keys").write_text(f"{NEW} name=desk\n{OTHER} name=shop\n")
            servers.append(serve(engine, vaak_api_key_file=keys))
        http, headers = servers[0].http, {"authorization": f"Bearer {key}"}
        requests = vendors_requests(voice)
        return {http.post(path, json=body, headers=headers).status_code for path, body in requests}

    return ask


def caller(key, name="desk"):
    return Caller(digest_of(key.encode()), name)


def test_text_is_refused_until_a_good_config_comes(serve, engine):
    with serve(engine).socket(STREAM) as socket:
        send(socket, "session.config", voice="nobody")
        send(socket, "input.text", text="Not in the default voice.")
        send(socket, "input.done")
        codes = [until(socket, "error")[0]["error"]["code"] for _ in range(2)]
        assert codes == ["voice_not_found", "settings_refused"]
        send(socket, "session.config", voice="en_male")
        send(socket, "input.text", text="Hello.")
        send(socket, "input.done")
        until(socket, "session.done")
    assert [(each.text, each.voice.id) for each in engine.asked] == [("Hello.", "en_male")]


def test_realtime_needs_an_update_that_names_the_voice_again(serve, engine):
    with serve(engine).socket(REALTIME) as socket:
        for output in ({"voice": "nobody"}, {"speed": 1.2}, {"voice": "en_male"}):
            send(socket, "session.update", session={"audio": {"output": output}})
            send(socket, "response.create", response=response("Hello."))
        seen = until(socket, "response.done")
    codes = [each["error"]["code"] for each in seen if each["type"] == "error"]
    assert codes == ["voice_not_found", *["settings_refused"] * 3]
    assert [each.voice.id for each in engine.asked] == ["en_male"]


@pytest.mark.parametrize("name", ["priya", "Priya", LIKE_AN_ID])
@pytest.mark.parametrize("old_name", ["desk", "unnamed"])
def test_a_deleted_voice_stays_refused_when_its_key_is_replaced(store, statuses, name, old_name):
    voice = store.add(name, "en", reference("Hum."), None, caller(OLD, old_name))
    store.remove(name)
    if old_name == "unnamed":
        store.give_all(voice.owner, caller(NEW, "unnamed"))
    assert statuses(NEW, name) == statuses(NEW, name.lower()) == {400}
    assert statuses(OTHER, name) == {200}


def test_the_only_key_of_a_server_follows_the_one_before(serve, engine, store):
    store.add("priya", "en", reference("Hum."), None, caller(OLD, "unnamed"))
    server = serve(engine, vaak_api_key=NEW)
    server.http.headers["authorization"] = f"Bearer {NEW}"
    reply = server.http.post("/text-to-speech", json={"text": "Hi.", "speaker": "priya"})
    assert reply.status_code == 400


@pytest.mark.parametrize("was_copied_in", [False, True])
def test_a_folder_that_was_damaged_before_the_start(store, statuses, tmp_path, was_copied_in):
    voice = store.add(LIKE_AN_ID, "en", reference("Hum."), None, caller(NEW))
    record = tmp_path / "voices" / voice.id / "voice.json"
    record.write_text(record.read_text()[:-9] if was_copied_in else "")
    if was_copied_in:
        shutil.rmtree(tmp_path / "voices" / ".names")
    assert statuses(NEW, LIKE_AN_ID) == {400}


def test_a_slip_in_a_stored_name_is_refused_for_its_owner_alone(store, statuses):
    store.add(LIKE_AN_ID, "en", reference("Hum."), None, caller(NEW))
    assert statuses(NEW, "SupportDeskAhsa2025x") == {400}
    assert statuses(OTHER, "SupportDeskAhsa2025x") == {200}
    assert statuses(NEW, "JBFqnCBsd6RMkjVDRZzb") == {200}


@pytest.mark.parametrize("model", ["svara", "kokoro"])
def test_strict_refuses_a_change_of_voice_before_any_audio(serve, engine, model):
    server = serve(engine, vaak_model=model)
    refusal = server.speak(MIXED, voice="en_male", strict=True)
    assert refusal.json()["error"]["code"] == "voice_changed"
    assert engine.asked == []
    lenient = server.speak(MIXED, voice="en_male", stream=False)
    assert "voice_changed" in lenient.headers["x-vaak-warnings"]
    assert server.speak(MIXED.replace(". ", ". [voice: hi_male] "), strict=True).is_success
    with server.socket(STREAM) as socket:
        send(socket, "session.config", strict=True, voice="en_male", stream_audio=True)
        send(socket, "input.text", text=MIXED)
        send(socket, "input.done")
        assert until(socket, "error")[-1]["error"]["code"] == "voice_changed"


def test_strict_refuses_an_unknown_field(serve, engine):
    server, wrong = serve(engine), {"vioce": "en_male", "strict": True}
    assert server.speak(vioce="en_male").is_success
    assert "Did you mean voice?" in server.speak(**wrong).json()["error"]["message"]
    with server.socket(STREAM) as socket:
        send(socket, "session.config", **wrong)
        assert until(socket, "error")[-1]["error"]["param"] == "vioce"
    with server.socket(REALTIME) as socket:
        send(socket, "session.update", session={"audio": {"output": {"strict": True}}})
        send(socket, "session.update", session={"audio": {"output": {"vioce": "en_male"}}})
        *_, updated, refused = until(socket, "error")
    assert updated["type"] == "session.updated"
    assert refused["error"]["param"] == "vioce"


def test_a_near_miss_of_a_model_is_refused_and_vendors_models_speak(serve, engine):
    server = serve(engine, vaak_model="piper,kokoro")
    for name in ("kokorro", "Kokoor", "pipper", "svaar"):
        assert server.speak(model=name).json()["error"]["code"] == "model_not_found"
    for name in ("tts-1", "gpt-4o-mini-tts", "sonic-2", "bulbul:v2", "aura", "svara", "KOKORO"):
        assert server.speak(model=name).is_success, name


def test_a_key_is_not_shown_which_voices_others_have_downloaded(serve, engine, tmp_path):
    (keys := tmp_path / "keys").write_text(f"{NEW}\n{OTHER} metrics=all\n")
    server = serve(engine, vaak_model="piper", vaak_api_key_file=keys, hf_hub_offline=False)
    for key, kind in ((NEW, type(None)), (OTHER, bool)):
        listed = server.http.get(VOICES, headers={"authorization": f"Bearer {key}"}).json()
        assert {type(each["downloaded"]) for each in listed["voices"]} == {kind}
