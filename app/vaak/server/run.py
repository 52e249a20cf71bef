"""The server's life: bind, load, serve, and stop in good order."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import signal
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import psutil
import uvicorn
from starlette.types import ASGIApp

from vaak.errors import BadInput, GenerationFailed, VaakError
from vaak.models.licences import licence_warning
from vaak.server.app import close_app, create_app, create_starting_app
from vaak.server.errors import engine_down, shutting_down
from vaak.server.exposure import refuse_if_exposed
from vaak.server.http.budget import BodyBudget
from vaak.server.http.connections import budgeted_websocket, impatient_http
from vaak.server.http.middleware import BrokenStream
from vaak.server.readiness import Readiness
from vaak.server.service import Service
from vaak.server.sockets import MAX_MESSAGE_BYTES
from vaak.server.starting import answering_meanwhile
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

log = logging.getLogger(__name__)

KEEP_ALIVE_SECONDS = 130  # Longer than LiveKit keeps a connection idle.
# Without this the kernel takes megabytes from us, and a listener in real time looks stuck.
_UNSENT_BYTES = 1 << 17
# For sockets to send their errors before uvicorn closes them.
_LAST_WORDS_SECONDS = 0.2


def _config(app: ASGIApp, settings: Settings, bodies: BodyBudget) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=impatient_http(settings.vaak_send_seconds),
        ws=budgeted_websocket(settings.vaak_send_seconds, bodies),
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # Audio does not deflate, and trying costs the loop.
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=2,
        ssl_certfile=settings.vaak_tls_cert,
        ssl_keyfile=settings.vaak_tls_key,
    )


class Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        self.service, self._app = service, create_app(service)
        self.readiness: Readiness = self._app.state.readiness
        super().__init__(_config(self._app, service.settings, service.bodies))
        self.failure: str | None = None
        self.was_loading = False
        self._drain_ends: float | None = None
        logging.getLogger("uvicorn.error").addFilter(_is_news)

    def drain(self) -> None:
        """Stops admitting, and lets live streams finish. Asked again, it stops at once."""
        service = self.service
        seconds = 0 if service.is_draining else service.settings.vaak_drain_seconds
        log.info(
            "Stopping. %d live streams have up to %g s to finish", service.streams.live, seconds
        )
        service.is_draining = True
        self._drain_ends = time.monotonic() + seconds

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """`serve` has the signals. uvicorn would cut WebSockets short, then die of the signal."""
        yield

    async def on_tick(self, counter: int) -> bool:
        # Not while draining: Ctrl-C reaches vLLM's processes too, and that is no failure.
        if self._drain_ends is None and (failure := self.service.models.failure()):
            # A moment for the streams to fail in their own words, and for /health to say why.
            self.failure, self._drain_ends = failure, time.monotonic() + 2
            self.service.fail_streams(engine_down(failure))
        if self._drain_ends is None:
            self.readiness.tend()
        else:
            has_drained = not self.failure and self.service.is_idle
            if has_drained or time.monotonic() > self._drain_ends:
                self.service.fail_streams(shutting_down())
                await asyncio.sleep(0 if has_drained else _LAST_WORDS_SECONDS)
                self.should_exit = True
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        self.was_loading = self.readiness.is_loading
        await close_app(self._app)


def _is_news(record: logging.LogRecord) -> bool:
    """A broken stream and a refused socket already have their own log line."""
    broken = record.exc_info and isinstance(record.exc_info[1], BrokenStream)
    return not broken and "without completing handshake" not in str(record.msg)


def bind(settings: Settings) -> socket.socket:
    """Before the model loads, so that a port in use is refused at once, and not in minutes."""
    host, port = settings.api_host, settings.api_port
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_NOTSENT_LOWAT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise VaakError(
            f"Cannot listen on {host}:{port} (API_HOST, API_PORT): {error.strerror}."
        ) from error
    return listener


def _check_certificate(settings: Settings) -> None:
    if settings.vaak_tls_cert:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(settings.vaak_tls_cert, settings.vaak_tls_key, password="")
        except OSError as error:
            raise BadInput(
                f"VAAK_TLS_CERT and VAAK_TLS_KEY are not a PEM certificate and its key: {error}"
            ) from error


def _abandon_start() -> NoReturn:
    """A thread that is downloading or compiling cannot be stopped, and a usual exit would wait."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    logging.shutdown()
    os._exit(0)


async def _start(synthesizer: Synthesizer, listener: socket.socket, held: AsyncExitStack) -> Server:
    """The port answers all the while. The synthesizer stays open as long as `held` does."""
    settings = synthesizer.settings
    listener.listen(2048)
    config = _config(create_starting_app(settings), settings, BodyBudget())
    with answering_meanwhile(config, listener):
        log.info("Starting at %s", _address_of(listener, settings))
        server = Server(Service(synthesizer))
        await server.readiness.check_names()
        await synthesizer.registry.default.backend.wait_until_startable()
        await held.enter_async_context(synthesizer)
        server.readiness.tend()
        # Otherwise each full collection walks all of torch, and every stream stalls.
        gc.collect()
        gc.freeze()
    return server


def _address_of(listener: socket.socket, settings: Settings) -> str:
    address, port = listener.getsockname()[:2]
    scheme = "https" if settings.vaak_tls_cert else "http"
    host = f"[{address}]" if ":" in address else address
    return f"{scheme}://{host}:{port}"


async def serve(synthesizer: Synthesizer, ready_file: Path | None = None) -> None:
    settings, loop = synthesizer.settings, asyncio.get_running_loop()
    refuse_if_exposed(settings.api_host, settings)
    _check_certificate(settings)
    starting, server = asyncio.current_task(), None
    assert starting

    def on_signal() -> None:
        if server:
            server.drain()
        else:
            starting.cancel()

    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, on_signal)
    with bind(settings) as listener:
        if warning := licence_warning(synthesizer.registry):
            log.warning("%s", warning)
        try:
            async with AsyncExitStack() as held:
                server = await _start(synthesizer, listener, held)
                if ready_file:
                    ready_file.touch()
                address, slots = _address_of(listener, settings), server.service.streams.slots
                log.info("Ready at %s, for %d streams at once", address, slots)
                server.readiness.warn_of_preloads()
                await server.serve([listener])
                if server.was_loading and not server.failure:
                    log.info("Stopped while a voice was loading")
                    _abandon_start()
        except asyncio.CancelledError:
            log.info("Stopped while starting")
            _abandon_start()
    if server and server.failure:
        raise GenerationFailed(f"Stopped, to be restarted: {server.failure}.")
