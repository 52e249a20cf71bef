"""A Vaak server of a benchmark's own, and the time that it takes over one sentence."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from vaak.errors import ModelUnavailable
from vaak.tools.bench.serve import Listener


@contextmanager
def local_server(model: str) -> Iterator[httpx.Client]:
    """It starts as a new install does, with nothing in its cache."""
    key = uuid.uuid4().hex
    flags = ["--model", model, "--host", "127.0.0.1", "--port", "0", "--api-key", key]
    command = [sys.executable, "-m", "vaak", "serve", *flags]
    with (
        tempfile.TemporaryDirectory() as cache,
        subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env={**os.environ, "VAAK_CACHE_DIR": cache}
        ) as process,
    ):
        try:
            assert process.stderr
            addresses = (re.search(r"Ready at (http\S+\d)", line) for line in process.stderr)
            if (ready := next(filter(None, addresses), None)) is None:
                raise ModelUnavailable("The server did not start. `vaak serve` will say why.")
            headers = {"authorization": f"Bearer {key}"}
            with httpx.Client(base_url=ready[1], headers=headers, timeout=120) as client:
                yield client
        finally:
            process.terminate()
            process.communicate()


def listen(client: httpx.Client, text: str, voice: str) -> Listener:
    body = {"input": text, "voice": voice, "response_format": "pcm", "cache": False}
    body["first_chunk_size"] = len(text)  # The other side is given the sentence whole too.
    listener = Listener(time.monotonic())
    with client.stream("POST", "/v1/audio/speech", json=body) as reply:
        for piece in reply.raise_for_status().iter_raw():
            listener.receive(len(piece), time.monotonic())
    return listener
