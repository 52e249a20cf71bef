"""The model inside this process. vLLM is imported only once the machine has been checked."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator

from vaak.engines.engine import Engine
from vaak.engines.snac_lm import checkpoint
from vaak.engines.snac_lm.embedded import preflight
from vaak.engines.snac_lm.embedded.adapters import fetch_adapters
from vaak.engines.snac_lm.tokens import Provider
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.errors import ModelUnavailable
from vaak.findings import Finding


class EmbeddedProvider(Provider):
    extra = "gpu"

    async def start(self, warm_voice: PresetVoice) -> Engine:
        launch = await asyncio.to_thread(preflight.prepare_launch, self.card, self.settings)
        self.settings.export_library_defaults(**launch.environment())
        from vaak.engines.snac_lm.embedded.start import start_snac_lm

        return await start_snac_lm(self.card, launch, warm_voice)

    def download(self) -> None:
        fetch_adapters(self.card, self.settings, checkpoint.fetch_config(self.card, self.settings))
        disk = preflight.check_disk(self.card, self.settings)
        if disk.status == "problem":
            raise ModelUnavailable(str(disk))
        checkpoint.fetch_weights(self.card, self.settings)

    def examine(self) -> Iterator[Finding]:
        return preflight.examine(self.card, self.settings)
