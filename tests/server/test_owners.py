"""A stored voice or a consent belongs to the key that made it, and no key learns of another."""

import hashlib
import json
import re
import shutil

import openai
import pytest

from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH, Client
from tests.support.signals import recording, tone
from tests.support.sockets import REALTIME, STREAM, send, until
from vaak.core import Reference
from vaak.server.keys import digest_of
from vaak.voices.owners import ANYONE, Caller
from vaak.voices.store import VoiceStore

ONE, TWO, MONITOR = "one-0123456789ab", "two-0123456789ab", "monitor-0123456789ab"
VOICES = "/v1/audio/voices"
RAW = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000}


def caller(key):
    return Caller(digest_of(key.encode()), "unnamed")


def reference(transcript):
    return Reference(tone(1), transcript)


@pytest.fixture
def store(tmp_path):
    return VoiceStore(tmp_path / "voices")


@pytest.fixture
def engine():
    return ToneEngine(lambda _: [tone(0.1)])


@pytest.fixture
def team(serve, engine, tmp_path):
    """Clients with the keys `ONE`, `TWO` and `MONITOR`."""
    (keys := tmp_path / "keys").write_text(f"{ONE}\n{TWO}\n{MONITOR} metrics=all\n")
    server = serve(engine, vaak_api_key_file=keys)
    clients = [Client(server.url) for _ in range(3)]
    for client, key in zip(clients, (ONE, TWO, MONITOR), strict=True):
        client.http.headers["authorization"], client.sdk.api_key = f"Bearer {key}", key
    yield clients
    for client in clients:
        client.close()


def vendors_requests(voice):
    text, eleven = {"text": "Hello."}, f"/v1/text-to-speech/{voice}"
    cartesia = {"transcript": "Hello.", "output_format": RAW, "voice": {"mode": "id", "id": voice}}
    yield from ((f"/text-to-speech{end}", text | {"speaker": voice}) for end in ("", "/stream"))
    yield from ((eleven + end, text) for end in ("", "/stream", "/with-timestamps"))
    yield from (("/tts/bytes", cartesia), ("/tts/sse", cartesia))
    yield "/hooks/jambonz", text | {"voice": voice}
    yield "/hooks/vapi", {"message": text | {"sampleRate": 8000, "voiceId": voice}}


def all_requests(voice):
    yield from vendors_requests(voice)
    for path in (SPEECH, f"{SPEECH}/text"):
        yield path, {"input": "Hello.", "voice": voice}
        yield path, {"input": f"[voice: {voice}] Hello."}
        yield path, {"input": f"[cast: A = {voice}] [voice: A] Hello."}
        yield path, {"input": f'<speak><voice name="{voice}">Hello.</voice></speak>'}


def answers(client, voice):
    """All that a caller can learn by naming a voice."""
    replies = [client.http.post(path, json=body) for path, body in all_requests(voice)]
    replies += [client.http.get(f"/v1/voices/{voice}"), client.http.delete(f"{VOICES}/{voice}")]
    return [(each.status_code, re.sub(r"req_\w+", "", each.text)) for each in replies]


def test_another_keys_voice_is_answered_as_one_that_does_not_exist(team, store, engine):
    one, two, monitor = team
    before = answers(two, "Asha")
    voice = store.add("Asha", "en", reference("Hum."), None, caller(ONE))
    assert answers(two, "Asha") == answers(monitor, "Asha") == before
    by_id = answers(two, voice.id)
    assert {status for status, _ in before + by_id} == {400, 404}
    assert engine.asked == []
    for path in (VOICES, "/v1/voices", "/v2/voices"):
        assert voice.id in one.http.get(path).text
        assert "Asha" not in two.http.get(path).text
    assert {status for status, _ in answers(one, "Asha")} == {200}
    assert {each.voice.id for each in engine.asked} == {voice.id}
    assert answers(two, voice.id) == answers(one, voice.id) == by_id


def socket_messages(voice):
    spoken = {"transcript": "Hello.", "context_id": "a", "voice": {"mode": "id", "id": voice}}
    sarvam = [{"type": "config", "data": {"speaker": voice}}]
    sarvam += [{"type": "text", "data": {"text": "Hello."}}, {"type": "flush"}]
    ours = [{"type": "session.config", "voice": voice}, {"type": "input.text", "text": "Hello."}]
    return {
        "/tts/websocket": [spoken],
        "/text-to-speech/ws": sarvam,
        STREAM: [*ours, {"type": "input.done"}],
    }


@pytest.mark.parametrize("path", socket_messages(""))
def test_a_socket_speaks_a_voice_only_for_its_owner(team, store, path):
    voice = store.add("Asha", "en", reference("Hum."), None, caller(ONE))
    for key, kinds in ((TWO, {"error"}), (ONE, {"chunk", "audio", "audio.start"})):
        with team[0].socket(path, additional_headers={"authorization": f"Bearer {key}"}) as socket:
            for message in socket_messages(voice.id)[path]:
                socket.send(json.dumps(message))
            assert json.loads(socket.recv(30))["type"] in kinds


def test_realtime_takes_a_voice_only_from_its_owner(team, store):
    store.add("Asha", "en", reference("Hum."), None, caller(ONE))
    for key, kind in ((TWO, "error"), (ONE, "session.updated")):
        headers = {"authorization": f"Bearer {key}"}
        with team[0].socket(REALTIME, additional_headers=headers) as socket:
            send(socket, "session.update", session={"audio": {"output": {"voice": "Asha"}}})
            assert len(until(socket, kind)) == 2


def test_two_keys_use_one_name_and_a_replacement_has_a_new_id(team, store, engine, tmp_path):
    ids = [store.add("anushka", "en", reference(k), None, caller(k)).id for k in (ONE, TWO)]
    for client in team:
        client.http.post("/text-to-speech", json={"text": "Hello.", "speaker": "anushka"})
    assert [each.voice.id for each in engine.asked] == [*ids, "en_female"]
    assert team[0].http.delete(f"{VOICES}/anushka").json()["id"] == ids[0]
    assert store.add("anushka", "en", reference("new"), None, caller(ONE)).id not in ids
    assert team[1].speak(voice=ids[1]).status_code == 200
    kept = "".join(each.read_text() for each in tmp_path.glob("voices/*/voice.json"))
    assert hashlib.sha256(ONE.encode()).hexdigest()[:16] not in kept


def test_a_key_uses_a_shared_voice_but_cannot_delete_or_replace_it(team, store):
    one, two, _ = team
    voice = store.add("Asha", "en", reference("Hum."), None, caller(ONE))
    assert two.speak(voice="Asha").status_code == 400
    store.give("Asha", ANYONE)
    assert two.speak(voice=voice.id).status_code == 200
    assert [each.http.delete(f"{VOICES}/Asha").status_code for each in (one, two)] == [403, 403]
    with pytest.raises(openai.BadRequestError, match="which every key shares"):
        two.sdk.audio.voices.create(name="asha", audio_sample=recording(tone(2)), consent="c")
    store.give(voice.id, caller(TWO))
    assert [each.speak(voice="Asha").status_code for each in (one, two)] == [400, 200]


def test_a_server_with_no_keys_or_an_alias_does_not_open_a_private_voice(serve, store, engine):
    voice = store.add("Asha", "en", reference("Hum."), None, caller(ONE))
    keyless = serve(engine)
    assert {status for status, _ in answers(keyless, voice.id)} == {400, 404}
    server = serve(engine, vaak_api_key=f"{ONE},{TWO}", vaak_voice_aliases="priya=Asha")
    for key, status in ((ONE, 200), (TWO, 400)):
        server.http.headers["authorization"] = f"Bearer {key}"
        reply = server.http.post("/text-to-speech", json={"text": "Hello.", "speaker": "priya"})
        assert reply.status_code == status
    assert "Asha" not in reply.text


def test_a_copied_folder_keeps_its_owner(store, tmp_path):
    voice = store.add("Asha", "en", reference("Hum."), None, caller(ONE))
    there = VoiceStore(tmp_path / "there")
    there.add("Other", "en", reference("Hum."), None, caller(TWO))
    shutil.copytree(tmp_path / "voices" / voice.id, tmp_path / "there" / "copy")
    assert there.voices(caller(ONE)) == [voice]
    assert there.load("Asha", caller(TWO)) is None


@pytest.mark.parametrize(
    "voice", ["en_mael", "hi_femal", "af_bela", "en-female", "voice_0123", "priya_clone", "Asha"]
)
def test_no_vendors_route_speaks_a_wrong_name_in_another_voice(serve, engine, voice):
    server = serve(engine)
    for path, body in vendors_requests(voice):
        reply = server.http.post(path, json=body)
        assert reply.status_code == 400
        assert f"has no voice {voice!r}" in reply.text


def test_vendors_own_names_speak(serve, engine):
    server = serve(engine)
    names = "ishita_enhi_customer Joanna 0aB1cD2eF3gH4iJ5kL6m en-IN-Wavenet-A aura-2-thalia-en"
    for voice in [*names.split(), "123e4567-e89b-12d3-a456-426614174000", "default"]:
        assert server.http.post("/hooks/jambonz", json={"text": "Hi.", "voice": voice}).is_success


@pytest.mark.parametrize("name", ["Priya", "support-desk"])
def test_a_lost_voice_is_not_taken_for_a_vendors_by_its_owner_alone(team, store, tmp_path, name):
    def statuses():
        body = {"text": "Hello.", "voice": name}
        return [each.http.post("/hooks/jambonz", json=body).status_code for each in team[:2]]

    voice = store.add(name, "en", reference("Hum."), None, caller(ONE))
    (tmp_path / "voices" / voice.id / "recording.wav").write_text("")
    assert statuses() == [400, 200]
    assert team[0].http.delete(f"{VOICES}/{name}").is_success
    assert statuses() == [400, 200]


@pytest.mark.parametrize(
    "headers",
    [{"authorization": "Bearer k"}, {"authorization": "k"}, {"x-vapi-secret": "Bearer k"}],
)
def test_vapis_credentials_and_voice_id(serve, engine, headers):
    server = serve(engine, vaak_api_key="k")
    ours = {"provider": "custom-voice", "voiceId": "en_male"}
    theirs = {"provider": "vapi", "voiceId": "Elliot", "fallbackPlan": {"voices": [ours]}}
    for query, voice in (("", ours), ("", theirs), ("?voice=hi_male", ours), ("", None)):
        message = {"text": "Hello.", "sampleRate": 8000, "assistant": {"voice": voice}}
        server.http.post(f"/hooks/vapi{query}", json={"message": message}, headers=headers)
    assert [e.voice.id for e in engine.asked] == ["en_male", "en_male", "hi_male", "en_female"]


def test_consents_are_their_keys_own_and_outlive_the_server(team, serve, engine):
    mine, theirs = (each.sdk.audio.voice_consents for each in team[:2])
    made = [mine.create(name=n, language="hi-IN", recording=recording(tone(1))) for n in "abc"]
    assert (made[0].object, made[0].language) == ("audio.voice_consent", "hi-IN")
    assert [each.name for each in mine.list(limit=2)] == ["c", "b", "a"]
    assert list(theirs.list()) == []
    for call in (theirs.retrieve, theirs.delete, lambda id_: theirs.update(id_, name="x")):
        with pytest.raises(openai.NotFoundError):
            call(made[0].id)
    assert mine.update(made[0].id, name="आशा").name == "आशा"
    assert mine.delete(made[1].id).deleted
    later = serve(engine, vaak_api_key=ONE).sdk.with_options(api_key=ONE).audio.voice_consents
    assert [each.name for each in later.list(after=made[1].id)] == ["आशा"]
    assert later.retrieve(made[2].id) == made[2]
    good = {"name": "a", "language": "hi", "recording": recording(tone(1))}
    for wrong in ({"name": " "}, {"language": "not a tag"}, {"recording": b"Dear diary"}):
        with pytest.raises(openai.BadRequestError) as caught:
            mine.create(**good | wrong)
        assert caught.value.param in wrong


def test_nothing_that_a_key_is_shown_moves_with_anothers_use(team):
    one, two, monitor = team

    def shown():
        anyones = one.http.get("/health", headers={"authorization": "none"})
        return [one.http.get("/metrics").text, one.http.get("/health").json(), anyones.json()]

    one.speak("Hello.")
    before = shown()
    two.speak("Hello there.")
    assert shown() == before
    assert "streams" not in json.dumps(before)
    assert one.metric('vaak_key_characters_total{key="unnamed"}') == 6
    everything = monitor.http.get("/metrics").text
    assert re.findall(r'characters_total\{key="unnamed-\w+"} (\d+)', everything) == ["6", "12"]
    assert "process_cpu_seconds_total" in everything
    assert monitor.streams()["live"] == 0


@pytest.mark.parametrize(("keys", "total"), [(ONE, 0.1), (f"{ONE},{TWO}", 0)])
def test_the_setting_gives_totals_only_to_a_key_that_is_alone_in_it(serve, engine, keys, total):
    server = serve(engine, vaak_api_key=keys)
    server.http.headers["authorization"] = f"Bearer {ONE}"
    server.speak()
    assert server.metric("vaak_audio_seconds_total") == pytest.approx(total)
