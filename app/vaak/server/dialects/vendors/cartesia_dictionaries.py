"""Cartesia's /pronunciation-dicts."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from vaak.dictionaries.json_forms import as_item, from_items
from vaak.dictionaries.reading import read_json_file
from vaak.server.dialects.vendors.request import Fields
from vaak.server.routes.dictionaries import Call, DictionaryCall
from vaak.server.sockets import Json

PATH = "/pronunciation-dicts"
# A page holds its dictionaries' items, so it ends early once it has this many.
_MOST_ITEMS_A_PAGE = 50_000

router = APIRouter(prefix=PATH, include_in_schema=False)


class _Change(Fields):
    name: str | None = None
    items: list[object] | None = None


class _New(_Change):
    name: str


def _describe(call: DictionaryCall, name: str, version: int | None = None) -> Json:
    dictionary, entries = call.store.read(name, call.caller, version)
    return {
        "id": dictionary.id,
        "name": dictionary.name,
        "created_at": datetime.fromtimestamp(dictionary.created_at, UTC).isoformat(),
        "owner_id": call.caller.key_name,
        "pinned": False,
        "items": list(map(as_item, entries)),
    }


@router.get("")
@router.get("/")
async def list_all(
    call: Call,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    starting_after: str = "",
    ending_before: str = "",
) -> Response:
    def work() -> Json:
        rest = [each for each in call.store.oldest_first(call.caller) if each.id > starting_after]
        if ending_before:
            rest = [each for each in reversed(rest) if each.id < ending_before]
        ids, items = [], 0
        for each in rest[:limit]:
            ids.append(each.id)
            if (items := items + each.entry_count) >= _MOST_ITEMS_A_PAGE:
                break
        has_more = len(rest) > len(ids)
        page = [_describe(call, each) for each in sorted(ids)]
        return {"data": page, "has_more": has_more, "next_page": ids[-1] if has_more else None}

    return await call.answer(work)


@router.post("")
@router.post("/")
async def create(request: Request, call: Call) -> Response:
    data = await request.body()

    def work() -> Json:
        body = _New.parse(read_json_file(data, "The body"))
        added = call.store.add(body.name, from_items(body.items or []), call.caller)
        return _describe(call, added.id, added.version)

    return await call.answer(work)


@router.get("/{name}")
async def get(name: str, call: Call) -> Response:
    return await call.answer(partial(_describe, call, name))


@router.patch("/{name}")
async def update(name: str, request: Request, call: Call) -> Response:
    """Any `items` take the place of all that it had."""
    data = await request.body()

    def work() -> Json:
        body = _Change.parse(read_json_file(data, "The body"))
        entries = None if body.items is None else from_items(body.items)
        changed = call.store.change(
            name, call.caller, lambda old: old if entries is None else entries, new_name=body.name
        )
        return _describe(call, changed.id, changed.version)

    return await call.answer(work)


@router.delete("/{name}")
async def delete(name: str, call: Call) -> Response:
    await call.run(partial(call.store.remove, name, call.caller))
    return Response(status_code=204)
