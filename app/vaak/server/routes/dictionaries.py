"""A key's named dictionaries: /v1/audio/dictionaries."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request, Response

from vaak.dictionaries.entries import merged
from vaak.dictionaries.reading import read_entries
from vaak.dictionaries.store import Dictionary
from vaak.errors import BadInput
from vaak.server.request_log import request_log_of
from vaak.server.service import InjectedService
from vaak.tasks import in_thread

T = TypeVar("T")

router = APIRouter(prefix="/v1/audio/dictionaries")

_OBJECT = "audio.dictionary"
_FILE = {"requestBody": {"content": {"text/plain": {"schema": {"type": "string"}}}}}


class DictionaryCall:
    """One call of any dialect to the store. A dictionary may be large, so it works in a thread."""

    def __init__(self, request: Request, service: InjectedService) -> None:
        self.store, self.caller = service.dictionaries, service.router_for(request).caller
        self._slot = partial(service.dictionary_calls.slot, request_log_of(request).claimant)

    async def run(self, work: Callable[[], T]) -> T:
        async with self._slot():
            return await in_thread(work)

    async def answer(self, work: Callable[[], object]) -> Response:
        # Unlike `json.dumps`, `iterencode` lets other threads run meanwhile.
        body = await self.run(lambda: "".join(json.JSONEncoder().iterencode(work())))
        return Response(body, media_type="application/json")


Call = Annotated[DictionaryCall, Depends()]


def _describe(dictionary: Dictionary) -> dict[str, Any]:
    shown = {"id", "name", "created_at", "version", "oldest_version", "entry_count"}
    return {"object": _OBJECT, **dictionary.model_dump(include=shown)}


async def _file_in(request: Request) -> bytes:
    """The body itself, whatever its Content-Type says, or the `file` of a form."""
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form() as form:
            file = form.get("file", "")
            data = b"" if isinstance(file, str) else await file.read()
    else:
        data = await request.body()
    if not data.strip():
        raise BadInput("Send the dictionary as the body, or as the `file` of a form.", param="file")
    return data


@router.get("")
async def list_dictionaries(call: Call) -> Response:
    def work() -> object:
        listed = call.store.oldest_first(call.caller)
        return {"object": "list", "data": list(map(_describe, listed))}

    return await call.answer(work)


@router.get("/{name}")
async def get_dictionary(name: str, call: Call, version: int | None = None) -> Response:
    def work() -> object:
        dictionary, entries = call.store.read(name, call.caller, version)
        shown = {"version": version or dictionary.version, "entry_count": len(entries)}
        listed = [each.model_dump(exclude_defaults=True) for each in entries]
        return _describe(dictionary) | shown | {"entries": listed}

    return await call.answer(work)


@router.put("/{name}", openapi_extra=_FILE)
async def put_dictionary(name: str, request: Request, call: Call) -> Response:
    """Makes the dictionary, or replaces all of its entries."""
    data = await _file_in(request)

    def work() -> object:
        return _describe(call.store.put(name, read_entries(data, "The dictionary"), call.caller))

    return await call.answer(work)


@router.patch("/{name}", openapi_extra=_FILE)
async def add_entries(name: str, request: Request, call: Call) -> Response:
    """Adds entries, each in the place of any for the same word and language."""
    data = await _file_in(request)

    def work() -> object:
        added = read_entries(data, "The dictionary")
        return _describe(call.store.change(name, call.caller, partial(merged, added=added)))

    return await call.answer(work)


@router.delete("/{name}")
async def delete_dictionary(name: str, call: Call) -> dict[str, Any]:
    removed = await call.run(partial(call.store.remove, name, call.caller))
    return {"id": removed.id, "object": _OBJECT, "deleted": True}
