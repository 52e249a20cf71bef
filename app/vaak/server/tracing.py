"""OpenTelemetry's spans, which are made and sent only if the operator names a collector."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from opentelemetry.context import Context
from opentelemetry.trace import NoOpTracer, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

# A collector that is down delays the server's exit by about this much.
_EXPORT_SECONDS = 3
_LONGEST_TRACEPARENT = 200


def parent_in(traceparent: str) -> Context:
    """Empty if the header is malformed. `tracestate` is not read: the library logs a bad one."""
    carrier = {"traceparent": traceparent[:_LONGEST_TRACEPARENT]}
    return TraceContextTextMapPropagator().extract(carrier, Context())


class Tracing:
    """Its provider is not the global one, so no library's spans leave through it."""

    def __init__(self, endpoint: str | None, version: str) -> None:
        self._provider = _exporting_to(endpoint, version) if endpoint else None
        self.tracer: Tracer = (
            self._provider.get_tracer("vaak", version) if self._provider else NoOpTracer()
        )

    async def aclose(self) -> None:
        """Sends the spans that are still waiting."""
        if self._provider:
            await asyncio.to_thread(self._provider.shutdown)


def _exporting_to(endpoint: str, version: str) -> TracerProvider:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    ours = Resource.create({"service.name": "vaak", "service.version": version})
    operators = OTELResourceDetector().detect()
    provider = TracerProvider(resource=ours.merge(operators), shutdown_on_exit=False)
    exporter = OTLPSpanExporter(f"{endpoint}/v1/traces", timeout=_EXPORT_SECONDS)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    return provider
