"""Encodes cloning references: off the event loop, and each one once."""

from __future__ import annotations

import asyncio
import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch

from vaak.core import Reference, Samples
from vaak.engines.snac.frame import Frame
from vaak.engines.snac.model import stock_encode
from vaak.engines.snac.stored_codes import keep_codes, read_codes

CACHED_REFERENCES = 128


class ReferenceEncoder:
    def __init__(self, snac: Any) -> None:
        self._snac = snac
        # Codes mean something only to the codebooks that made them, whatever their path.
        codebooks = torch.cat([each.codebook.weight for each in snac.quantizer.quantizers])
        self.codec = "snac-" + hashlib.sha256(codebooks.numpy().tobytes()).hexdigest()[:16]
        # One core, so that a long reference does not make live streams late.
        self._thread = ThreadPoolExecutor(1, "vaak-encode", partial(torch.set_num_threads, 1))
        self._waiting: Counter[bytes] = Counter()
        self._cache: dict[bytes, asyncio.Future[tuple[Frame, ...]]] = {}

    async def encode(self, reference: Reference) -> tuple[Frame, ...]:
        """A stored voice's codes are kept on the disk, and any other's only in memory."""
        if (folder := reference.folder) is None:
            return await self._encode(reference.samples)
        if kept := await asyncio.to_thread(read_codes, folder, self.codec):
            return kept
        frames = await self._encode(reference.samples)
        await asyncio.to_thread(keep_codes, folder, self.codec, frames)
        return frames

    async def _encode(self, samples: Samples) -> tuple[Frame, ...]:
        key = hashlib.blake2b(samples.tobytes()).digest()
        encoding = self._cache.pop(key, None) or asyncio.wrap_future(
            self._thread.submit(stock_encode, self._snac, samples)
        )
        self._cache[key] = encoding
        if len(self._cache) > CACHED_REFERENCES:
            del self._cache[next(iter(self._cache))]
        self._waiting[key] += 1
        try:
            return await asyncio.shield(encoding)
        except Exception:
            self._cache.pop(key, None)
            raise
        finally:
            self._waiting -= Counter([key])
            if not self._waiting[key] and not encoding.done():  # Nobody wants it any more.
                encoding.cancel()
                self._cache.pop(key, None)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
