"""A key's dictionary file and its named dictionaries, wherever it speaks."""

import pytest

from tests.support.servers import SPEECH, synthesizer_over, vaak
from tests.support.teams import DICTIONARIES, ONE, ROUTES, SOCKETS, TWO, Team, bearer
from vaak.errors import BadInput
from vaak.server.service import Service

SARVAM = "/text-to-speech/pronunciation-dictionary"
ELEVEN, CARTESIA = "/v1/pronunciation-dictionaries", "/pronunciation-dicts"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "our words.txt").write_text("Acme = Ack me\n")
    return path


@pytest.fixture
def team(serve, tmp_path, file):
    return Team(serve, tmp_path, 'dictionary="our words.txt"')


def test_a_keys_file_is_its_own_and_is_read_again(team, file):
    assert (team.reads("Acme"), team.reads("Acme", TWO)) == ("Ack me", "Acme")
    file.write_text("Acme = Ack may\n")
    assert team.reads("Acme") == "Ack may"
    file.write_text("# None for now.\n")
    assert team.reads("Acme") == "Acme"


@pytest.mark.parametrize("broken", [b"Acme = Oak\nZeta zee", b"", b"\xff", b'{"Acme": ', None])
def test_a_broken_edit_keeps_the_last_good_words_and_says_so(team, file, broken, caplog):
    file.unlink() if broken is None else file.write_bytes(broken)
    reply = team.preview("Acme")
    assert reply.json()["segments"][0]["text"] == "Ack me"
    assert [each["code"] for each in reply.json()["warnings"]] == ["dictionary_outdated"]
    assert (file.name in caplog.text, file.name in reply.text) == (True, False)
    assert team.preview("Acme", strict=True).status_code == 503
    file.write_text("Acme = Ack me\n")
    assert team.preview("Acme").json()["warnings"] == []


def test_a_file_that_was_never_good_refuses_its_key_and_stops_a_start(team):
    team.set("dictionary=missing.txt")
    assert team.post(SPEECH, "Acme").json()["error"]["code"] == "dictionary_unavailable"
    assert team.post(SPEECH, "Acme", key=TWO).status_code == 200
    with pytest.raises(BadInput, match=r"missing\.txt"):
        Service(synthesizer_over(team.engine, vaak_api_key_file=team.keys))


def test_the_order_of_precedence(serve, tmp_path, file):
    def lines(spoken, count):
        return "".join(f"{word} = {spoken}\n" for word in ["aa", "bb", "cc", "dd", "ee"][:count])

    (servers := tmp_path / "all.txt").write_text(
        lines("server", 5).upper().replace("SERVER", "all")
    )
    file.write_text(lines("key", 4))
    team = Team(serve, tmp_path, f"dictionary={file}", vaak_pronunciations=servers)
    team.put("second", lines("second", 3))
    team.put("first", lines("first", 2))
    fields = {"dictionaries": ["first", "second"], "pronunciations": {"aa": "request"}}
    assert team.reads("AA BB CC DD EE", **fields) == "request first second key all"


def test_every_route_and_socket_uses_them_and_refuses_another_keys(team):
    named = team.put("brands", "Zeta = Zee tah").json()["id"]
    for path in ROUTES:
        assert team.post(path, "Acme Zeta.", named).status_code == 200, path
        assert team.post(path, "Acme Zeta.", named, TWO).status_code == 404, path
    for path in SOCKETS:
        assert '"error"' not in team.talk(path, "Acme Zeta.", named), path
        assert "There is no dictionary" in team.talk(path, "Acme Zeta.", named, TWO), path
    assert team.engine.texts == ["Ack me Zee tah."] * len(ROUTES + SOCKETS)


def test_another_key_is_answered_as_if_there_were_no_such_dictionary(team):
    named = team.put("brands", "Zeta = Zee tah").json()["id"]
    upload = {"files": {"file": b'{"pronunciations": {}}'}}
    rules = {"json": {"rules": [], "rule_strings": ["Zeta"], "name": "mine"}}

    def answers(name):
        calls = [
            *(("GET", f"{path}/{name}", {}) for path in (DICTIONARIES, SARVAM, ELEVEN, CARTESIA)),
            *(("PATCH", f"{path}/{name}", rules) for path in (DICTIONARIES, ELEVEN, CARTESIA)),
            *(("POST", f"{ELEVEN}/{name}/{v}-rules", rules) for v in ("add", "set", "remove")),
            *(("DELETE", f"{path}/{name}", {}) for path in (DICTIONARIES, CARTESIA)),
            *((method, f"{SARVAM}?dict_id={name}", upload) for method in ("PUT", "DELETE")),
            ("GET", f"{ELEVEN}/{name}/v1/download", {}),
        ]
        replies = [team.http.request(*call, **more, headers=bearer(TWO)) for *call, more in calls]
        assert {each.status_code for each in replies} == {404}
        return [each.text for each in replies]

    before = team.http.get(f"{DICTIONARIES}/brands").json()
    seen = answers(named), answers("brands")
    for path in (DICTIONARIES, SARVAM, ELEVEN, CARTESIA):
        assert named in team.http.get(path).text
        assert named not in team.http.get(path, headers=bearer(TWO)).text
    assert team.http.get(f"{DICTIONARIES}/brands").json() == before
    assert team.http.delete(f"{DICTIONARIES}/brands").json()["deleted"]
    assert (answers(named), answers("brands")) == seen


def test_two_keys_may_use_one_name_and_both_survive_a_restart(team, serve, tmp_path, caplog):
    team.put("brands", "Zeta = one")
    team.put("brands", "Zeta = two", TWO)
    again = Team(serve, tmp_path)
    assert [again.reads("Zeta", key, dictionaries="brands") for key in (ONE, TWO)] == ["one", "two"]
    team.put("brands", "Zeta = three")
    assert again.reads("Zeta", dictionaries="brands") == "three"
    assert again.http.get("/v1/audio/voices").status_code == 200
    assert "damaged" not in caplog.text


def test_a_new_key_is_given_the_old_ones_dictionaries(team, tmp_path):
    team.put("brands", "Zeta = one")
    env = {"VAAK_VOICE_DIR": str(tmp_path / "voices"), "VAAK_API_KEY_FILE": str(team.keys)}
    refused = vaak("voices", "give", "--from", "nobody", env=env, stdin=TWO.encode())
    label = refused.stderr.split()[-1].rstrip(".")
    given = vaak("voices", "give", "--from", label, env=env, stdin=TWO.encode())
    assert given.stdout == "Dictionaries given: 1\n"
    assert team.reads("Zeta", TWO, dictionaries="brands") == "one"
    assert team.preview("Zeta", dictionaries="brands").status_code == 404


def test_a_server_with_no_keys_keeps_them_too(serve, team):
    server = serve(team.engine)
    assert server.http.put(f"{DICTIONARIES}/open", files={"file": b"Zeta = Zed"}).status_code == 200
    assert server.speak("Zeta", dictionaries=["open"]).status_code == 200
    assert team.engine.texts == ["Zed"]
    assert team.preview("Zeta", dictionaries="open").status_code == 404


def test_versions_stay_as_they_were(team):
    assert [team.put("brands", "Zeta = one").json()["version"] for _ in range(2)] == [1, 1]
    team.http.patch(f"{DICTIONARIES}/brands", json={"Zeta": "two", "Eta": "too"})
    assert team.put("brands", "Zeta").status_code == team.put("brands", "").status_code == 400
    pinned = [[{"id": "brands", "version": version}] for version in (1, 2, None, 3)]
    read = [team.reads("Zeta Eta", dictionaries=each) for each in pinned[:3]]
    assert read == ["one Eta", "two too", "two too"]
    assert team.preview("Zeta", dictionaries=pinned[3]).status_code == 404
    team.put("copy", team.http.get(f"{DICTIONARIES}/brands?version=1").content)
    assert team.reads("Zeta Eta", dictionaries="copy") == "one Eta"


def test_an_entry_for_a_language_holds_only_in_that(team):
    team.put("words", '{"pronunciations": {"hi-IN": {"Zeta": "ज़ीटा"}, "*": {"Zeta": "Zed"}}}')
    for fields in ({"language": "hi-IN"}, {"voice": "hi_female"}):
        assert team.reads("Zeta है", dictionaries="words", **fields) == "ज़ीटा है"
    assert team.reads("Zeta is", dictionaries="words") == "Zed is"


def test_the_cache_never_gives_audio_of_an_older_dictionary(team, file):
    def speak():
        assert team.server.speak("Acme Zeta.", dictionaries="brands", cache=True).status_code == 200

    team.put("brands", "Zeta = one")
    speak()
    speak()
    team.put("brands", "Zeta = two")
    speak()
    file.write_text("Acme = Oak\n")
    speak()
    assert team.engine.texts == ["Ack me one.", "Ack me two.", "Oak two."]
