"""The dictionaries that lie between a request's own pronunciations and the server's."""

from __future__ import annotations

import asyncio
import weakref
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from vaak.dictionaries.store import DictionaryStore
from vaak.dictionaries.watched import WatchedDictionary
from vaak.errors import BadInput
from vaak.server.errors import HttpError
from vaak.server.keys import Key
from vaak.server.requests import AudioRequest
from vaak.synthesis.request import Request
from vaak.text.lexicon import Lexicon

_BROKEN = "This key's dictionary file is broken, and the server's log has the cause."


class KeyDictionaries:
    def __init__(self, store: DictionaryStore, keys: Iterable[Key]) -> None:
        """A file that is broken already stops the server, as there is no earlier one to use."""
        self._store = store
        self._files: dict[Path, WatchedDictionary] = {}
        for path in filter(None, (key.dictionary for key in keys)):
            if problem := self._file(path).read()[1]:
                raise BadInput(f"VAAK_API_KEY_FILE: {problem}", param="VAAK_API_KEY_FILE")

    async def lay_under(self, request: Request, key: Key | None) -> None:
        """Those that it names, with the first on top, and then its key's file."""
        options = request.options
        named = options.dictionaries if isinstance(options, AudioRequest) else []
        layers = [
            await asyncio.to_thread(self._store.lexicon, each.id, request.caller, each.version)
            for each in named
        ]
        if key and key.dictionary:
            layers.append(await self._from_file(key.dictionary, request))
        if layers:
            # The request holds its dictionary, and must be freed without the cycle collector.
            language = partial(_language_of, weakref.proxy(request))
            request.dictionary = Lexicon.layered([*layers, request.dictionary], language)

    async def _from_file(self, path: Path, request: Request) -> Lexicon:
        lexicon, problem = await asyncio.to_thread(self._file(path).read)
        if lexicon is None or (problem and request.options.strict):
            raise HttpError(503, _BROKEN, "dictionary_unavailable")
        if problem:
            message = f"{_BROKEN} Its last good version was used."
            request.report.warn_once("dictionary_outdated", "kept", message)
        return lexicon

    def _file(self, path: Path) -> WatchedDictionary:
        if path not in self._files:
            self._files[path] = WatchedDictionary(path)
        return self._files[path]


def _language_of(request: Request) -> str | None:
    """The planner has found it before it reads any text."""
    return request.delivery.language if request.delivery else None
