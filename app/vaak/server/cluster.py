"""The same app as a Ray Serve deployment: `serve run vaak.server.cluster:build`."""

from __future__ import annotations

from contextlib import AsyncExitStack
from typing import Any

from fastapi import FastAPI
from ray import serve
from ray.serve.context import _get_global_client

from vaak import logs
from vaak.errors import GenerationFailed
from vaak.server.app import close_app, create_app
from vaak.server.exposure import refuse_if_exposed
from vaak.server.readiness import Readiness
from vaak.server.service import Service
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer


class Replica:
    """Reads its settings on its own machine, as `vaak serve` does."""

    async def __serve_build_asgi_app__(self) -> FastAPI:
        settings = Settings.load()
        logs.configure(settings)
        # Ray's proxy does the listening, and a config file puts it on every address by default.
        refuse_if_exposed(_get_global_client().http_config.host or "", settings)
        self._open = AsyncExitStack()
        self._synthesizer = Synthesizer(settings, is_shared=True)
        app = create_app(Service(self._synthesizer))
        self._readiness: Readiness = app.state.readiness
        await self._readiness.check_names()
        await self._open.enter_async_context(self._synthesizer)
        self._open.push_async_callback(close_app, app)
        self._readiness.tend()
        return app

    async def check_health(self) -> None:
        if failure := self._synthesizer.registry.failure():
            raise GenerationFailed(failure)
        self._readiness.tend()

    async def __del__(self) -> None:
        await self._open.aclose()


def build(arguments: dict[str, Any]) -> Any:
    """`streams` is how many live streams a replica should carry before another is started."""
    given = {"min_replicas": 1, "max_replicas": 4, "streams": 32, "gpus": 1} | arguments
    if unknown := given.keys() - {"min_replicas", "max_replicas", "streams", "gpus"}:
        raise ValueError(f"There is no argument {min(unknown)}.")
    deployment = serve.deployment(
        serve.ingress()(Replica),
        name="vaak",
        ray_actor_options={"num_gpus": float(given["gpus"])},
        # Far above the target, so that it is Vaak's own admission that answers an overload.
        max_ongoing_requests=1000,
        graceful_shutdown_timeout_s=Settings.load().vaak_drain_seconds,
        autoscaling_config={
            "min_replicas": int(given["min_replicas"]),
            "max_replicas": int(given["max_replicas"]),
            "target_ongoing_requests": float(given["streams"]),
        },
    )
    return deployment.bind()
