"""Generated requests against the OpenAPI schema."""

import itertools

import schemathesis
from hypothesis import HealthCheck, given, settings

from tests.support.fakes import ToneEngine
from tests.support.signals import tone


def test_schemathesis_finds_no_server_error(serve):
    server = serve(ToneEngine(lambda _: [tone(0.05)]))
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) >= 12
    for operation, mode in itertools.product(operations, schemathesis.GenerationMode):
        if mode.is_negative and not operation.body:
            continue

        @settings(max_examples=40 if operation.body else 5, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def check(case):
            assert case.call().status_code < 500

        check()
