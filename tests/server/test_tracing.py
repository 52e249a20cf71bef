"""Spans, as a collector on loopback gets them."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.fakes import ToneEngine
from tests.support.servers import free_port, serving
from tests.support.sockets import STREAM, send, until
from vaak.errors import BadInput, GenerationFailed
from vaak.settings import Settings

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
KEY = "hunter2-0123456789"
HEADERS = {
    "authorization": f"Bearer {KEY}",
    "x-request-id": "call-7",
    "traceparent": f"00-{TRACE}-{PARENT}-01",
}


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append((self.path, self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as collector:
        collector.posts, collector.url = [], f"http://127.0.0.1:{collector.server_port}"
        threading.Thread(target=collector.serve_forever, args=(0.01,), daemon=True).start()
        yield collector
        collector.shutdown()


def resources_in(collector):
    assert {path for path, _ in collector.posts} == {"/v1/traces"}
    requests = [ExportTraceServiceRequest.FromString(body) for _, body in collector.posts]
    return [each for request in requests for each in request.resource_spans]


def spans_in(collector):
    scopes = [scope for each in resources_in(collector) for scope in each.scope_spans]
    return [span for scope in scopes for span in scope.spans]


def attributes_of(holder):
    return {each.key: each.value.ListFields()[0][1] for each in holder.attributes}


def test_a_request_is_a_span_under_its_callers_with_no_text_or_key(collector):
    with serving(ToneEngine(), vaak_api_key=KEY, vaak_otlp_endpoint=collector.url) as server:
        server.http.headers.update(HEADERS)
        for path in ("/livez", "/readyz", "/health", "/metrics", "/private?private"):
            server.http.get(path)
        server.speak("My private words.", voice="hi_male")
        server.speak(voice="private")
    unknown, spoken, refused = spans_in(collector)
    assert (unknown.name, spoken.name) == ("other", "/v1/audio/speech")
    assert (spoken.trace_id.hex(), spoken.parent_span_id.hex()) == (TRACE, PARENT)
    assert spoken.kind == spoken.SPAN_KIND_SERVER
    wanted = {"vaak.id": "call-7", "vaak.voice": "hi_male", "vaak.model": "svara"}
    assert attributes_of(spoken).items() >= wanted.items()
    assert attributes_of(refused)["http.response.status_code"] == 400
    assert attributes_of(resources_in(collector)[0].resource)["service.name"] == "vaak"
    sent = b"".join(body for _, body in collector.posts)
    assert b"private" not in sent
    assert KEY.encode() not in sent


def test_a_turn_is_a_span_under_its_sockets(collector):
    with (
        serving(ToneEngine(), vaak_otlp_endpoint=f"{collector.url}/v1/traces") as server,
        server.socket(STREAM, additional_headers=HEADERS) as socket,
    ):
        send(socket, "input.text", text="My private words.")
        send(socket, "input.done")
        until(socket, "session.done")
    turn, whole = spans_in(collector)
    assert (whole.parent_span_id.hex(), turn.parent_span_id) == (PARENT, whole.span_id)
    assert turn.trace_id.hex() == whole.trace_id.hex() == TRACE
    assert not any(b"private" in body for _, body in collector.posts)


def test_a_failure_marks_its_span_and_its_cause_stays_here(collector, monkeypatch):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "speech")
    engine = ToneEngine(lambda _: [GenerationFailed("It choked on private words.")])
    with serving(engine, vaak_otlp_endpoint=collector.url) as server:
        assert server.speak().status_code == 500
    (span,) = spans_in(collector)
    assert (span.status.code, span.parent_span_id) == (span.status.STATUS_CODE_ERROR, b"")
    assert attributes_of(resources_in(collector)[0].resource)["service.name"] == "speech"
    assert not any(b"private" in body for _, body in collector.posts)


def test_nothing_is_sent_without_vaaks_own_setting(collector, monkeypatch):
    for name in ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        monkeypatch.setenv(name, collector.url)
    with serving(ToneEngine()) as server:
        server.http.headers.update(HEADERS)
        assert server.speak().status_code == 200
        assert not any("Otel" in thread.name for thread in threading.enumerate())
    assert collector.posts == []


def test_a_trace_that_its_caller_did_not_sample_is_not_sent(collector):
    with serving(ToneEngine(), vaak_otlp_endpoint=collector.url) as server:
        server.http.headers["traceparent"] = f"00-{TRACE}-{PARENT}-00"
        assert server.speak().status_code == 200
    assert collector.posts == []


def test_a_collector_that_is_down_stops_neither_speech_nor_the_exit():
    with serving(ToneEngine(), vaak_otlp_endpoint=f"http://127.0.0.1:{free_port()}") as server:
        assert server.speak().status_code == 200
    assert not server.thread.is_alive()


@pytest.mark.parametrize("address", ["localhost:4318", "http://me:secret@localhost:4318"])
def test_a_wrong_address_is_named(address):
    with pytest.raises(BadInput, match="VAAK_OTLP_ENDPOINT"):
        Settings.load(vaak_otlp_endpoint=address)
