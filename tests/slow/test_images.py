"""Each image is built, started as it would start itself, asked for speech, and stopped.

A chroot shares the host's network, so every server here is told to listen on loopback.
"""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.slow import stand_ins
from tests.support import eventually
from tests.support.servers import free_port, running
from tests.support.signals import decoded, rms

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

USER = 10001
# buildah's own output belongs to root, so supervisord could not open it. Docker's is the user's.
THROUGH_A_PIPE = ["bash", "-o", "pipefail", "-c", '"$@" 2>&1 | cat', "bash"]


class Container:
    def __init__(self, name, image, env, volumes):
        self.configuration = stand_ins.configuration(image)
        self.root = Path(stand_ins.buildah("mount", name))
        hub = {key: value for key, value in os.environ.items() if key.startswith("HF_HUB_")}
        hub.pop("HF_HUB_CACHE", None)
        env = hub | env | {"API_HOST": "127.0.0.1", "API_PORT": free_port()}
        flags = [f"--env={key}={value}" for key, value in env.items()]
        flags += [f"--volume={volume}" for volume in volumes]
        self._run = [*stand_ins.BUILDAH, "run", *stand_ins.IN_A_CHROOT, *flags, name, "--"]

    def run(self, *command):
        return subprocess.run([*self._run, *command], capture_output=True, text=True, check=False)

    def is_healthy(self):
        _, *command = self.configuration["Healthcheck"]["Test"]
        return self.run(*command).returncode == 0

    @contextmanager
    def serving(self):
        with running([*self._run, *THROUGH_A_PIPE, *self.configuration["Entrypoint"]]) as server:
            family = server.process.children(recursive=True)
            (serve,) = [each for each in family if "--ready-file" in each.cmdline()]
            supervisor = serve.parent()
            assert "/opt/vaak/docker/supervise.py" in supervisor.cmdline()
            assert {*serve.uids(), *supervisor.uids()} == {USER}
            eventually(self.is_healthy)
            yield server
            supervisor.terminate()
            assert server.process.wait(120) == 0
            assert "stopped: vaak (exit status 0)" in server.log()
        assert not self.is_healthy()


@contextmanager
def container(target, base, env, volumes=()):
    with stand_ins.built(target, base) as image, stand_ins.container_of(image) as name:
        yield Container(name, image, env, volumes)


@pytest.fixture(scope="module", autouse=True)
def _programs(program):
    program("buildah")
    program("mmdebstrap")


def test_the_cpu_image_speaks_with_piper():
    with container("cpu", stand_ins.python_base(), {}) as cpu, cpu.serving() as server:
        assert rms(decoded(server.speak().content, "f32")) > 0.01
        assert server.http.get("/health").json()["model"] == "piper"
        assert list(cpu.root.glob("data/models/**/*.onnx"))
        assert list(cpu.root.glob("data/cache/**/*.so")), "The image's compiler built no kernel."


def test_the_gpu_image_speaks_the_miniature_through_vllm(miniature):
    volumes = [f"{miniature.model}:/model:ro", f"{miniature.codec}:/snac:ro"]
    for path in (*miniature.model.iterdir(), *miniature.codec.iterdir()):
        path.chmod(0o644)
    # The decoder is compiled in other tests, and here it would add minutes.
    env = {"VLLM_MODEL": "/model", "SNAC_MODEL": "/snac", "SNAC_COMPILE": "false"}
    with container("gpu", stand_ins.vllm_base(), env, volumes) as gpu, gpu.serving() as server:
        speech = decoded(server.speak("Good morning.").content, "f32")
        assert len(speech) == len(miniature.frames["morning"]) * 2048
        assert rms(speech) > 0
        assert server.http.get("/health").json()["engine"] == "vllm"
