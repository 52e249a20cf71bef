"""Servers on loopback: in a thread over a fake, or as the real command."""

import asyncio
import os
import re
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import openai
import psutil
from websockets.sync.client import connect

from tests.support import BIN, eventually
from tests.support.fakes import backends_over
from vaak.server.run import Server, bind
from vaak.server.service import Service
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

SPEECH = "/v1/audio/speech"


class Client:
    def __init__(self, url):
        self.url, self.port = url, int(url.rpartition(":")[2])
        self.http = httpx.Client(base_url=url, timeout=300)
        self.sdk = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)

    def speak(self, text="Hello there, world.", **fields):
        return self.http.post(SPEECH, json={"input": text, "response_format": "f32", **fields})

    def socket(self, path, **options):
        return connect(self.url.replace("http", "ws") + path, max_size=None, **options)

    def raw(self, body, head=None, path=SPEECH):
        """A connection with a request sent on it, and nothing read."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        head = head or f"Content-Length: {len(body)}"
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: x\r\n{head}\r\n\r\n{body}".encode())
        return connection

    def streams(self):
        return self.http.get("/health").json()["streams"]

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.http.get("/metrics").text, re.M)
        return float(found[1]) if found else 0.0

    def close(self):
        self.http.close()
        self.sdk.close()


def synthesizer_over(fake, is_shared=False, **settings):
    return Synthesizer(
        Settings.load(**{"vaak_model": "svara", "api_port": 0} | settings),
        backends_over(fake),
        is_shared=is_shared,
    )


@contextmanager
def serving(fake, **settings):
    synthesizer, servers = synthesizer_over(fake, is_shared=True, **settings), []
    listener = bind(synthesizer.settings)
    listener.listen()
    client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}")

    async def run():
        client.loop = asyncio.get_running_loop()
        servers.append(Server(Service(synthesizer)))
        async with synthesizer:
            await servers[0].serve([listener])

    client.thread = threading.Thread(target=asyncio.run, args=(run(),), daemon=True)
    client.thread.start()
    eventually(lambda: (servers and servers[0].started) or not client.thread.is_alive(), 120)
    client.server = servers[0]
    try:
        yield client
    finally:
        client.close()
        client.server.should_exit = True
        client.thread.join(30)


@contextmanager
def running(command, env=(), cwd=None, meanwhile=None):
    """The command, once it logs that it is ready. It and its children end with the block.

    `meanwhile` is called before that, with a function that gives the log.
    """
    with tempfile.NamedTemporaryFile() as log:
        process = psutil.Popen(
            list(map(str, command)),
            env=os.environ | dict(env),
            cwd=cwd,
            stdout=log,
            stderr=subprocess.STDOUT,
        )

        def logged():
            return Path(log.name).read_text(errors="replace")

        def ready():
            assert process.poll() is None, logged()[-6000:]
            return re.search(r"Ready at (https?://[\d.:]+\d)", logged())

        try:
            if meanwhile:
                meanwhile(logged)
            client = Client(eventually(ready, 850)[1])
            client.process, client.log = process, logged
            yield client
            client.close()
        finally:
            end(process)


def end(process):
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        process.terminate()
        for left in psutil.wait_procs(family, timeout=45)[1]:
            left.kill()


def vaak_serve(*flags, env=(), meanwhile=None):
    return running([BIN / "vaak", "serve", "--port", "0", *flags], env, meanwhile=meanwhile)


def vaak(*arguments, env=(), stdin=b"", cwd=None):
    done = subprocess.run(
        [BIN / "vaak", *map(str, arguments)],
        env=os.environ | dict(env),
        input=stdin,
        cwd=cwd,
        capture_output=True,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
