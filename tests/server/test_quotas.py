"""A key's quotas hold wherever it speaks, and a refusal costs nothing."""

import json

import pytest

from tests.support.fakes import ToneEngine, timed_words
from tests.support.servers import SPEECH
from tests.support.sockets import STREAM, send, until
from tests.support.teams import ONE, RAW, ROUTES, SOCKETS, TWO, Team, bearer
from vaak.errors import BadInput, GenerationFailed
from vaak.server.errors import HttpError
from vaak.server.keys import KeyRing
from vaak.server.quotas import Charge, Quota, Usage
from vaak.settings import Settings

TEXT = "Your bill is due now"  # 20 characters.
LIMITS = "characters=100/day requests=10/day"


class Counted:
    """A key's usage, on a clock that the test sets."""

    def __init__(self, *quotas):
        self.now = 0.0
        self.usage = Usage(lambda: quotas, lambda: self.now)

    def wait_at(self, now, characters):
        self.now = now
        try:
            Charge(self.usage).cover(characters)
        except HttpError as error:
            return error.retry_after
        return 0


def test_the_wait_is_until_enough_has_expired_and_no_longer():
    key = Counted(Quota("characters", 100, "minute"))
    assert [key.wait_at(now, 30) for now in (0, 10, 20)] == [0, 0, 0]
    assert [key.wait_at(25, length) for length in (40, 41, 100)] == [35, 45, 55]
    assert [key.wait_at(now, 41) for now in (69.5, 70)] == [1, 0]


def test_the_wait_is_the_longest_of_any_quota_and_a_refusal_takes_from_none():
    quotas = Quota("requests", 1, "minute"), Quota("characters", 100, "hour")
    key = Counted(*quotas)
    assert [key.wait_at(0, 60), key.wait_at(1, 10), key.wait_at(1, 60)] == [0, 59, 3599]
    assert key.wait_at(60, 60) == 3540
    assert list(map(key.usage.left, quotas)) == [1, 40]


def test_a_late_refund_gives_nothing_that_has_expired():
    key = Counted(quota := Quota("characters", 100, "minute"))
    (slow := Charge(key.usage)).cover(80)
    assert key.wait_at(61, 70) == 0
    slow.refund()
    assert key.usage.left(quota) == 30


def test_live_text_may_outlast_a_period_and_so_be_longer_than_the_quota():
    key = Counted(quota := Quota("characters", 100, "minute"))
    charge = Charge(key.usage)
    for minute in range(3):
        key.now = 60 * minute
        charge.cover(90 * (minute + 1))
    assert key.usage.left(quota) == 10


def quotas_of(tmp_path, attributes):
    (path := tmp_path / "keys").write_text(f"{ONE} {attributes}\n")
    return list(map(str, KeyRing(Settings.load(vaak_api_key_file=path)).all[0].quotas))


def test_quotas_as_people_type_them(tmp_path):
    typed = "Requests = 5 / Second, 1,000/hour characters=10,00,000/day requests=9_000/day # Ours"
    assert quotas_of(tmp_path, typed) == [
        "1,000,000 characters per day",
        "5 requests per second",
        "1,000 requests per hour",
        "9,000 requests per day",
    ]


@pytest.mark.parametrize("value", ["", "100", "0/day", "1.5/day", "1,5/day", "5/month", "5/day,"])
def test_a_mistyped_quota_is_never_no_quota(tmp_path, value):
    with pytest.raises(BadInput, match="line 1"):
        quotas_of(tmp_path, f"characters={value}")


def test_every_route_counts_and_refuses(serve, tmp_path):
    team = Team(serve, tmp_path)
    for count, path in enumerate(ROUTES, start=1):
        team.set(f"characters={20 * count + 5}/day requests=100/day")
        assert team.post(path, TEXT).status_code == 200, path
        refused = team.post(path, TEXT)
        assert refused.status_code == 429, path
        assert 86_000 < int(refused.headers["retry-after"]) <= 86_400
        too_large = team.post(path, TEXT * 20)
        assert (too_large.status_code, "whole quota" in too_large.text) == (400, True), path
        assert team.left() == [5, 100 - count], path
    assert team.post(SPEECH, TEXT * 20, key=TWO).status_code == 200
    assert team.reads(TEXT) == TEXT


def test_every_socket_counts_and_refuses(serve, tmp_path):
    team = Team(serve, tmp_path)
    for count, path in enumerate(SOCKETS, start=1):
        team.set(f"requests={count}/day characters=300/day")
        before = team.left()[0]
        assert '"error"' not in team.talk(path, TEXT), path
        assert before - (after := team.left()[0]) in (20, 21), path  # One opens with a space.
        assert '"retry_after": 86' in team.talk(path, TEXT), path
        assert "whole quota" in team.talk(path, f"{TEXT}. " * 50), path
        assert team.left() == [after, 0], path
    assert len(team.engine.texts) == len(SOCKETS)


def test_requests_that_fail_cost_nothing(serve, tmp_path):
    engine = ToneEngine(lambda _: [GenerationFailed("It broke.")])
    team = Team(serve, tmp_path, LIMITS, engine)
    assert team.server.speak(TEXT, voice="nobody").status_code == 400
    for path in (SPEECH, "/text-to-speech"):
        assert team.post(path, TEXT, "missing").status_code == 404
        assert team.post(path, TEXT).status_code == 500
    assert '"error"' in team.talk(STREAM, TEXT)
    assert team.left() == [100, 10]


def test_sarvams_inputs_are_one_request_and_fit_together_or_not_at_all(serve, tmp_path):
    team = Team(serve, tmp_path, LIMITS)
    replies = [team.http.post("/text-to-speech", json={"inputs": [TEXT] * 3}) for _ in range(2)]
    assert [each.status_code for each in replies] == [200, 429]
    assert (team.left(), len(team.engine.texts)) == ([40, 9], 3)


def test_live_text_that_runs_out_ends_in_an_error_and_pays_for_what_was_spoken(serve, tmp_path):
    team = Team(serve, tmp_path, LIMITS, ToneEngine(timed_words))
    assert team.server.speak(TEXT * 2).status_code == 200
    with team.server.socket(STREAM, additional_headers=bearer(ONE)) as socket:
        send(socket, "input.text", text=f"{TEXT}. And so")
        until(socket, "audio.start")
        until(socket, "bytes")
        send(socket, "input.text", text=" on" * 15)
        assert until(socket, "error")[-1]["error"]["code"] == "quota_exceeded"
    characters, requests = team.left()
    assert (39 <= characters <= 60, requests) == (True, 8)


def test_flushes_and_empty_turns_are_no_new_requests(serve, tmp_path):
    team = Team(serve, tmp_path, "requests=1/day")
    with team.server.socket("/tts/websocket", additional_headers=bearer(ONE)) as socket:
        flushed = {"output_format": RAW, "transcript": TEXT, "continue": True, "flush": True}
        for message in ({"transcript": " "}, flushed, flushed, {"transcript": ""}):
            socket.send(json.dumps(message))
        seen = until(socket, "done") + until(socket, "done")
    assert [each["type"] for each in seen].count("flush_done") == 2
    assert team.left() == [0]
