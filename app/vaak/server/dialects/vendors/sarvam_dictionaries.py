"""Sarvam's /text-to-speech/pronunciation-dictionary."""

from __future__ import annotations

from functools import partial

from fastapi import APIRouter, Response, UploadFile

from vaak.dictionaries.entries import Entry, merged
from vaak.dictionaries.json_forms import as_tables, from_tables
from vaak.dictionaries.reading import read_json_file
from vaak.server.routes.dictionaries import Call
from vaak.server.sockets import Json

router = APIRouter(prefix="/text-to-speech/pronunciation-dictionary", include_in_schema=False)


def _entries(data: bytes) -> list[Entry]:
    file = read_json_file(data, "The file")
    return from_tables(file.get("pronunciations") if isinstance(file, dict) else None)


@router.get("")
async def list_all(call: Call) -> Json:
    listed = await call.run(partial(call.store.oldest_first, call.caller))
    return {"dictionary_count": len(listed), "dictionaries": [each.id for each in listed]}


@router.post("")
async def create(file: UploadFile, call: Call) -> Json:
    data = await file.read()
    added = await call.run(lambda: call.store.add(None, _entries(data), call.caller))
    return {"dictionary_id": added.id}


@router.get("/{dict_id}")
async def get(dict_id: str, call: Call) -> Response:
    def work() -> Json:
        return {"pronunciations": as_tables(call.store.read(dict_id, call.caller)[1])}

    return await call.answer(work)


@router.put("")
async def update(dict_id: str, file: UploadFile, call: Call) -> Response:
    """Entries that are not in the file stay."""
    data = await file.read()

    def work() -> Json:
        changed = call.store.change(dict_id, call.caller, partial(merged, added=_entries(data)))
        _, entries = call.store.read(changed.id, call.caller, changed.version)
        return {"dictionary_id": changed.id, "updated_pronunciations": as_tables(entries)}

    return await call.answer(work)


@router.delete("")
async def delete(dict_id: str, call: Call) -> Json:
    removed = await call.run(partial(call.store.remove, dict_id, call.caller))
    return {"success": True, "message": f"The dictionary {removed.id} was deleted."}
