"""What a request held is freed when it ends. Nothing large waits for the cycle collector."""

import base64
import gc
import json

import av
import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine
from tests.support.signals import recording, tone
from tests.support.sockets import STREAM, send, until
from vaak.audio.encode import FORMATS
from vaak.synthesis.segment_job import SegmentJob
from vaak.synthesis.take import Take


@pytest.fixture
def new_objects():
    gc.collect()
    gc.freeze()
    gc.disable()
    yield gc.get_objects
    gc.enable()
    gc.unfreeze()


def test_no_filter_graph_or_job_outlives_its_request(serve, new_objects):
    server = serve(ToneEngine(lambda u: [tone(2), 3600 * ("Wait" in u.text)]))
    reference = base64.b64encode(recording(tone(2))).decode()
    gc.freeze()
    for name in FORMATS:
        fields = {"response_format": name, "speed": 1.5, "reference_audio": reference}
        assert server.speak(**fields).status_code == 200
        with server.raw(json.dumps({"input": "Wait for it. " * 30, **fields})) as connection:
            assert b" 200 " in connection.recv(100)
        with server.socket(STREAM) as socket:
            send(socket, "session.config", **fields)
            send(socket, "input.text", text="Wait for it. Wait again. ")
            until(socket, "bytes")
    large = (av.filter.Graph, SegmentJob, Take)
    eventually(lambda: not any(type(each) in large for each in new_objects()))
