"""ElevenLabs' /v1/pronunciation-dictionaries, with their rules and versions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from vaak.dictionaries.entries import Entry, merged
from vaak.dictionaries.json_forms import as_rule, from_rules
from vaak.dictionaries.pls import read_pls, write_pls
from vaak.dictionaries.reading import check_size, read_json_file
from vaak.dictionaries.store import Dictionary
from vaak.errors import BadInput
from vaak.server.dialects.vendors.elevenlabs.fields import version_id, version_number
from vaak.server.dialects.vendors.request import Fields
from vaak.server.routes.dictionaries import Call, DictionaryCall
from vaak.server.sockets import Json

PATH = "/v1/pronunciation-dictionaries"

router = APIRouter(prefix=PATH, include_in_schema=False)

_Edit = Callable[[list[Entry]], list[Entry]]


class _Rules(Fields):
    rules: list[object]


class _New(_Rules):
    name: str
    description: str | None = None


class _Removal(Fields):
    rule_strings: list[str]


class _Change(Fields):
    name: str | None = None
    archived: bool | None = None


def _about(dictionary: Dictionary, call: DictionaryCall) -> Json:
    return {
        **dictionary.model_dump(include={"id", "name", "description"}),
        "created_by": call.caller.key_name,
        "creation_time_unix": dictionary.created_at,
        "permission_on_resource": "admin",
    }


def _version(dictionary: Dictionary) -> Json:
    about = {"version_id": version_id(dictionary), "version_rules_num": dictionary.entry_count}
    return {"id": dictionary.id, **about}


def _metadata(dictionary: Dictionary, call: DictionaryCall) -> Json:
    return _about(dictionary, call) | {
        "latest_version_id": version_id(dictionary),
        "latest_version_rules_num": dictionary.entry_count,
        "archived_time_unix": dictionary.archived_at,
    }


@router.post("/add-from-file")
async def add_from_file(
    call: Call,
    name: Annotated[str, Form()],
    description: Annotated[str | None, Form()] = None,
    file: UploadFile | None = None,
) -> Json:
    data = await file.read() if file else None

    def work() -> Dictionary:
        check_size(data or b"", "The file")
        entries = [] if data is None else read_pls(data, "The file")
        return call.store.add(name, entries, call.caller, description)

    added = await call.run(work)
    return _about(added, call) | _version(added)


@router.post("/add-from-rules")
async def add_from_rules(request: Request, call: Call) -> Json:
    data = await request.body()

    def work() -> Dictionary:
        body = _New.parse(read_json_file(data, "The body"))
        return call.store.add(body.name, from_rules(body.rules), call.caller, body.description)

    added = await call.run(work)
    return _about(added, call) | _version(added)


@router.get("")
@router.get("/")
async def list_all(
    call: Call,
    cursor: str = "",
    page_size: Annotated[int, Query(ge=1, le=100)] = 30,
    sort: Literal["creation_time_unix", "created_at_unix", "name"] = "creation_time_unix",
    sort_direction: str = "descending",
    include_archived: bool = True,
) -> Json:
    listed = await call.run(partial(call.store.oldest_first, call.caller))
    if sort == "name":
        listed.sort(key=lambda each: each.name.casefold())
    if not sort_direction.lower().startswith("asc"):
        listed.reverse()
    ids = [each.id for each in listed]
    if cursor and cursor not in ids:
        raise BadInput("cursor: it is not in the list. Begin the list again.", param="cursor")
    rest = listed[ids.index(cursor) if cursor else 0 :]
    rest = [each for each in rest if include_archived or each.archived_at is None]
    has_more = len(rest) > page_size
    return {
        "pronunciation_dictionaries": [_metadata(each, call) for each in rest[:page_size]],
        "has_more": has_more,
        "next_cursor": rest[page_size].id if has_more else None,
    }


@router.get("/{name}")
async def get(name: str, call: Call) -> Response:
    def work() -> Json:
        dictionary, entries = call.store.read(name, call.caller)
        return _metadata(dictionary, call) | {"rules": list(map(as_rule, entries))}

    return await call.answer(work)


@router.patch("/{name}")
async def update(name: str, request: Request, call: Call) -> Json:
    data = await request.body()

    def work() -> Dictionary:
        body = _Change.parse(read_json_file(data, "The body"))
        return call.store.change(name, call.caller, new_name=body.name, is_archived=body.archived)

    return _metadata(await call.run(work), call)


@router.get("/{name}/{version}/download")
async def download(name: str, version: str, call: Call) -> Response:
    def work() -> bytes:
        return write_pls(call.store.read(name, call.caller, version_number(version))[1])

    return Response(await call.run(work), media_type="application/pls+xml")


async def _edit(name: str, request: Request, call: Call, plan: Callable[[object], _Edit]) -> Json:
    data = await request.body()

    def work() -> Dictionary:
        return call.store.change(name, call.caller, plan(read_json_file(data, "The body")))

    return _version(await call.run(work))


@router.post("/{name}/add-rules")
async def add_rules(name: str, request: Request, call: Call) -> Json:
    def plan(body: object) -> _Edit:
        return partial(merged, added=from_rules(_Rules.parse(body).rules))

    return await _edit(name, request, call, plan)


@router.post("/{name}/set-rules")
async def set_rules(name: str, request: Request, call: Call) -> Json:
    def plan(body: object) -> _Edit:
        entries = from_rules(_Rules.parse(body).rules)
        return lambda _: entries

    return await _edit(name, request, call, plan)


@router.post("/{name}/remove-rules")
async def remove_rules(name: str, request: Request, call: Call) -> Json:
    def plan(body: object) -> _Edit:
        removed = set(_Removal.parse(body).rule_strings)
        return lambda entries: [each for each in entries if each.written not in removed]

    return await _edit(name, request, call, plan)
