"""HTTP to a token server, with each way in which that can fail put into words."""

from __future__ import annotations

import asyncio
import json
import ssl
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager

import httpx

from vaak.engines.snac_lm.remote.apis import APIS, Json, Served, TokenRequest
from vaak.errors import GenerationFailed, ModelUnavailable
from vaak.settings import Settings

LOADING = "is not ready, and may be loading its model"
_GATEWAY_STATUSES = (502, 504)


class Outage(GenerationFailed):
    """It may pass. `state` says what the server is or does, as "cannot be reached"."""

    code = "engine_down"

    def __init__(self, state: str) -> None:
        super().__init__(f"The token server {state}.")
        self.state = state


class TokenClient:
    """Its errors go to callers too, so they hold neither the server's address nor its key."""

    def __init__(self, settings: Settings) -> None:
        self._address = str(settings.vaak_token_server)
        self._api_name, self._api = settings.vaak_token_api, APIS[settings.vaak_token_api]
        self._stall_seconds = settings.vaak_stall_seconds
        key = settings.vaak_token_key
        self._headers = {"authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        self._certificates = ssl.create_default_context()

    async def describe(self) -> Served:
        """Raises `ModelUnavailable` for what waiting would not mend."""
        with self._noticing_outages():
            async with asyncio.timeout(self._stall_seconds), self._connection() as http:
                _check_state(await http.get("/health"))
                _check_state(about := await http.get(self._api.about_path))
        if about.status_code in (401, 403):
            raise ModelUnavailable("refuses the key: check VAAK_TOKEN_KEY")
        try:
            return self._api.served(about.json())
        except (ValueError, LookupError, TypeError, OverflowError):
            raise ModelUnavailable(
                f"does not answer as {self._api_name} does. Check its address, and "
                f"VAAK_TOKEN_API, which is {' or '.join(APIS)}"
            ) from None

    async def tokens(
        self, request: TokenRequest, served: Served
    ) -> AsyncGenerator[list[int], None]:
        """Closing it closes the connection, at which the server drops the prompt."""
        with self._noticing_outages():
            async with aclosing(self._events(self._api.body(request, served))) as events:
                is_last = False
                while not is_last:
                    async with asyncio.timeout(self._stall_seconds):
                        event = await anext(events, None)
                    if event is None:
                        raise Outage("broke off its answer")
                    tokens, is_last = self._read(event)
                    if tokens:
                        is_last = is_last or tokens[-1] in request.stops
                        yield tokens

    async def _events(self, body: Json) -> AsyncGenerator[str, None]:
        async with (
            self._connection() as http,
            http.stream("POST", self._api.generate_path, json=body) as reply,
        ):
            _check_state(reply)
            if not reply.is_success:
                yield (await reply.aread()).decode(errors="replace")
            async for line in reply.aiter_lines():
                if line.startswith("data:") and "[DONE]" not in line[:12]:
                    yield line.removeprefix("data:")

    def _read(self, event: str) -> tuple[list[int], bool]:
        try:
            fields = json.loads(event)
            if not (error := fields.get("error")):
                return self._api.read(fields)
            cause = error["message"] if isinstance(error, dict) else error
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = "its answer has no token ids. It may be too old"
        message = f"The token server failed: {str(cause)[:300].rstrip('.')}."
        raise GenerationFailed(message, code="engine_failed")

    def _connection(self) -> httpx.AsyncClient:
        """Each is used once, as llama-server drops one that is reused just after a stream."""
        return httpx.AsyncClient(
            base_url=self._address,
            headers={**self._headers, "connection": "close"},
            timeout=None,
            verify=self._certificates,
            trust_env=False,  # A proxy that is set for downloads would not reach it.
        )

    @contextmanager
    def _noticing_outages(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise Outage(f"has given nothing for {self._stall_seconds:g} seconds") from None
        except httpx.ConnectError as error:
            is_distrusted = "CERTIFICATE" in str(error)
            state = (
                "has a certificate that is not trusted" if is_distrusted else "cannot be reached"
            )
            raise Outage(state) from error
        except httpx.RequestError as error:
            raise Outage("broke off its answer") from error


def _check_state(reply: httpx.Response) -> None:
    if reply.status_code == 503:
        raise Outage(LOADING)
    if reply.status_code in _GATEWAY_STATUSES:
        raise Outage("cannot be reached")
