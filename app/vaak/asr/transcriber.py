"""The caller's side of Whisper: starts it on first use, and asks it a window at a time."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import langcodes

from vaak.asr.choice import whisper_for, whispers
from vaak.asr.transcript import RATE, Transcript, WindowRequest, WindowResult
from vaak.asr.windows import hear_all
from vaak.audio.filters import resample
from vaak.audio.pcm import silence
from vaak.audio.read import decode
from vaak.core import SAMPLE_RATE, Samples
from vaak.errors import BadInput, ModelUnavailable, VaakError
from vaak.hub import Hub
from vaak.settings import Settings, usable_cores
from vaak.tasks import IdleTimer
from vaak.worker_process import WorkerProcess

log = logging.getLogger(__name__)

LONGEST_SECONDS = 4 * 3600
_OLDER_CODES = {"fil": "tl", "jv": "jw", "nb": "no"}
_FILES = ("*.json", "*.txt", "model.safetensors", "model-?????-of-?????.safetensors")


def is_installed() -> bool:
    return all(find_spec(name) for name in ("transformers", "torch"))


def whisper_language(name: str | None) -> str | None:
    """Whisper knows more languages than Vaak speaks, each by its bare code."""
    if not (name and name.strip()):
        return None
    try:
        tag = langcodes.get(name) if langcodes.tag_is_valid(name) else langcodes.find(name)
    except LookupError:
        raise BadInput(f"language: {name!r} is not known.", param="language") from None
    return _OLDER_CODES.get(tag.language or "", tag.language)


def fetch(name: str, settings: Settings) -> Path:
    if "/" not in name and not Path(name).is_dir():
        name = f"openai/whisper-{name.removeprefix('whisper-')}"
    return Hub(settings).folder(name, _FILES)


def _worker(name: str, settings: Settings) -> WorkerProcess:
    return WorkerProcess(
        "Whisper",
        "vaak.asr.worker",
        5 * settings.vaak_stall_seconds,  # One window on a slow, busy machine is not a stall.
        lambda: [str(fetch(name, settings)), str(usable_cores())],
    )


class Transcriber:
    def __init__(self, settings: Settings) -> None:
        self._thread = ThreadPoolExecutor(1, "vaak-hear")
        self._settings = settings
        self._workers = {name: _worker(name, settings) for name in whispers(settings)}
        self._idle = {
            # In the thread, because closing waits for the process to end.
            name: IdleTimer(settings.vaak_unload_seconds, partial(self._thread.submit, each.close))
            for name, each in self._workers.items()
        }

    def require(self) -> None:
        if not is_installed():
            raise ModelUnavailable(
                "Hearing needs Whisper. In Vaak's folder, run pip install '.[hear]'.",
                code="extra_missing",
            )

    async def transcribe(self, file: IO[bytes], name: str, **asked: Any) -> Transcript:
        """A recording in any form. It is read twice, so that it is never held complete."""
        self.require()

        def blocks() -> Iterator[Samples]:
            file.seek(0)
            length = 0
            for block, _ in decode(file, RATE, name, "file"):
                if (length := length + len(block)) > LONGEST_SECONDS * RATE:
                    raise BadInput(f"{name} is too long: the limit is 4 hours.", param="file")
                yield block

        abandoned = threading.Event()
        try:
            await asyncio.to_thread(any, (abandoned.is_set() for _ in blocks()))
        finally:
            abandoned.set()
        return await hear_all(self._ask, blocks(), WindowRequest(silence(0), **asked))

    async def hear(self, samples: Samples, language: str | None) -> Transcript:
        """Samples of our own."""
        self.require()
        blocks = [await asyncio.to_thread(resample, samples, SAMPLE_RATE, RATE)]
        return await hear_all(self._ask, blocks, WindowRequest(silence(0), language=language))

    async def transcript_of(self, samples: Samples, language: str | None) -> str | None:
        """For a voice to be stored, which works without one too."""
        if not is_installed():
            return None
        try:
            return (await self.hear(samples, language)).text or None
        except VaakError as error:
            log.warning("The voice is stored without a transcript. %s", error)
            return None

    def close(self) -> None:
        for timer in self._idle.values():
            timer.close()
        self._thread.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers.values():
            worker.close()

    async def _ask(self, request: WindowRequest) -> WindowResult:
        name = whisper_for(self._settings, request.language, request.translate)
        if request.language is None and len(self._workers) > 1 and not request.translate:
            told = await self._ask_of(name, replace(request, only_language=True))
            # It is left to tell the language again, as the larger Whisper does that better.
            name = whisper_for(self._settings, told.language)
        return await self._ask_of(name, request)

    async def _ask_of(self, name: str, request: WindowRequest) -> WindowResult:
        with self._idle[name].in_use():
            return await asyncio.wrap_future(self._thread.submit(self._workers[name].ask, request))
