import ipaddress
import json
import sys
import tempfile
from pathlib import Path

import httpx
import huggingface_hub.constants
import pytest
from websockets.exceptions import ConnectionClosedError

from tests.support import eventually
from tests.support.servers import SPEECH, free_port, running
from tests.support.signals import decoded, rms

pytestmark = pytest.mark.slow


@pytest.fixture
def key_setting(request, tmp_path):
    if not (keys := getattr(request, "param", None)):
        return {}
    (path := tmp_path / "keys").write_text(keys)
    return {"VAAK_API_KEY_FILE": str(path)}


@pytest.fixture
def cluster(tmp_path, monkeypatch, key_setting):
    from ray._common.usage import usage_lib

    # Even with usage stats off, Ray asks the clouds' metadata services where it is, unless it
    # finds this file. Check that the file still has that effect, before starting anything.
    (bootstrap := tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    monkeypatch.setattr(
        usage_lib, "get_cloud_from_metadata_requests", lambda: pytest.fail("It asks.")
    )
    assert usage_lib.get_cluster_config_to_report(str(bootstrap)).max_workers == 0
    env = {
        "HOME": str(tmp_path),
        "HF_HOME": huggingface_hub.constants.HF_HOME,
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Which, on any system, keeps it on loopback.
        "RAY_DEDUP_LOGS": "0",
        "VAAK_MODEL": "piper",
    } | key_setting
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short_path:
        script = Path(__file__).with_name("ray_cluster.py")
        with running([sys.executable, "-P", script, free_port(), short_path], env) as cluster:
            yield cluster


def test_two_replicas_stream_hear_of_cancellations_and_outlive_one_another(cluster):
    family = cluster.process.children(recursive=True)
    replicas = [each for each in family if "ServeReplica" in " ".join(each.cmdline())]
    assert len(replicas) == 2
    for connection in (
        c for each in family for c in each.net_connections() if c.status == "LISTEN"
    ):
        assert ipaddress.ip_address(connection.laddr.ip.removeprefix("::ffff:")).is_loopback

    def logged(replica, outcome):
        lines = cluster.log().splitlines()
        return any(
            f"pid={replica.pid})" in line and f"{SPEECH} outcome={outcome}" in line
            for line in lines
        )

    def speaks():
        reply = cluster.speak("Good morning.")
        return (
            reply.is_success
            and "content-length" not in reply.headers
            and rms(decoded(reply.content, "f32")) > 0.01
        )

    def leaves():
        with cluster.raw(json.dumps({"input": "A very long text. " * 2000})) as connection:
            return connection.recv(12) == b"HTTP/1.1 200"

    eventually(lambda: speaks() and all(logged(each, "ok") for each in replicas), 120)
    eventually(lambda: leaves() and all(logged(each, "cancelled") for each in replicas), 120)
    with cluster.socket("/v1/realtime") as socket:
        assert "session.created" in socket.recv(30)

    before = {each: sum(each.cpu_times()[:2]) for each in replicas}
    body = {"input": "A very long text. " * 2000, "response_format": "pcm"}
    with (
        pytest.raises(httpx.RemoteProtocolError),
        cluster.http.stream("POST", SPEECH, json=body) as reply,
    ):
        pieces = reply.iter_raw()
        for _ in range(30):
            next(pieces)
        max(replicas, key=lambda each: sum(each.cpu_times()[:2]) - before[each]).kill()
        list(pieces)
    eventually(speaks, 60)
    assert all(speaks() for _ in range(4))


@pytest.mark.parametrize("key_setting", ["leaves-0123456789ab"], indirect=True)
def test_a_revoked_key_stops_on_a_replica(cluster, key_setting):
    cluster.http.headers.update(key := {"authorization": "Bearer leaves-0123456789ab"})
    body = {"input": "A very long text. " * 2700, "response_format": "pcm", "cache": False}
    with (
        cluster.socket("/v1/audio/speech/stream", additional_headers=key) as socket,
        cluster.http.stream("POST", SPEECH, json=body) as reply,
    ):
        Path(key_setting["VAAK_API_KEY_FILE"]).write_text("")
        assert "invalid_api_key" in socket.recv(30)
        with pytest.raises(ConnectionClosedError, match="1008"):
            socket.recv(30)
        with pytest.raises(httpx.RemoteProtocolError):
            reply.read()
    assert cluster.speak().status_code == 401
