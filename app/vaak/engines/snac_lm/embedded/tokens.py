"""The embedded vLLM engine as a source of token ids."""

from __future__ import annotations

import asyncio
import time
import uuid
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from typing import Any

from vllm import AsyncEngineArgs, AsyncLLMEngine, SamplingParams
from vllm.inputs import tokens_input
from vllm.lora.request import LoRARequest
from vllm.model_executor.layers.quantization import QUANTIZATION_METHODS
from vllm.sampling_params import RequestOutputKind
from vllm.v1.attention.backends.registry import AttentionBackendEnum

from vaak.engines.snac_lm.embedded.adapters import Adapter
from vaak.engines.snac_lm.plugin import ARCHITECTURE
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import STOPS, TEXT_ENDS_BIAS, sampling_values
from vaak.errors import BadInput, GenerationFailed
from vaak.scheduling import token_priority
from vaak.settings import Settings

_BRIEF_SECONDS = 0.25


def check_names(settings: Settings) -> None:
    """The settings whose values only vLLM can list."""
    for name, value, known in (
        ("VLLM_QUANTIZATION", settings.vllm_quantization, ["auto", "none", *QUANTIZATION_METHODS]),
        (
            "VLLM_ATTENTION_BACKEND",
            settings.vllm_attention_backend,
            AttentionBackendEnum.__members__,
        ),
    ):
        if value and value not in known:
            raise BadInput(f"{name}: {value!r} is not one of {', '.join(known)}.", param=name)


class VllmTokens:
    concurrency = None
    outage = None

    def __init__(
        self,
        engine: Any,
        stall_seconds: float,
        adapters: Sequence[Adapter] = (),
        has_speech_head: bool = False,
    ) -> None:
        self._engine, self._stall_seconds = engine, stall_seconds
        self._adapters = {
            each.source: LoRARequest(each.source, number, str(each.folder))
            for number, each in enumerate(adapters, start=1)
        }
        self.context_length: int = engine.model_config.max_model_len
        self.dtype = str(engine.model_config.dtype).removeprefix("torch.")
        self._bias = None if has_speech_head else TEXT_ENDS_BIAS
        self._waiting = 0
        self._is_closed = False
        self._probe: asyncio.Task[None] | None = None
        self._silent_since: float | None = None

    @classmethod
    async def start(
        cls, arguments: dict[str, Any], stall_seconds: float, adapters: Sequence[Adapter] = ()
    ) -> VllmTokens:
        # Built off the loop, vLLM starts its output task on the loop of the first request.
        engine = await asyncio.to_thread(
            AsyncLLMEngine.from_engine_args, AsyncEngineArgs(**arguments)
        )
        has_speech_head = ARCHITECTURE in engine.model_config.architectures
        return cls(engine, stall_seconds, adapters, has_speech_head)

    async def generate(
        self,
        prompt: Sequence[int],
        sampling: Sampling,
        seed: int | None,
        urgent: bool,
        stops: Sequence[int] = STOPS,
        adapter: str | None = None,
        is_probe: bool = False,
    ) -> AsyncGenerator[Sequence[int], None]:
        parameters = SamplingParams(
            **sampling_values(sampling),
            seed=seed,
            logit_bias=self._bias,
            stop_token_ids=list(stops),
            ignore_eos=not stops,
            detokenize=False,
            output_kind=RequestOutputKind.DELTA,
        )
        outputs = self._engine.generate(
            tokens_input(list(prompt)),
            parameters,
            uuid.uuid4().hex,
            lora_request=self._adapters[adapter] if adapter else None,
            priority=token_priority(urgent),
        )
        self._waiting += 1
        self._silent_since = self._silent_since or time.monotonic()
        was_answered = False
        try:
            async with aclosing(outputs):
                async for output in outputs:
                    self._silent_since, was_answered = time.monotonic(), True
                    delta = output.outputs[0]
                    if delta.finish_reason in ("abort", "error"):
                        raise RuntimeError(f"the request ended with {delta.finish_reason!r}")
                    if delta.token_ids:
                        yield delta.token_ids
        except Exception as error:
            raise GenerationFailed(f"vLLM failed: {error}", code="engine_failed") from error
        finally:
            self._waiting -= 1
            if not self._waiting:
                seems_alive = is_probe or (was_answered and not self._is_overdue(_BRIEF_SECONDS))
                self._keep_watch(prompt, seems_alive)

    def _keep_watch(self, prompt: Sequence[int], seems_alive: bool) -> None:
        """If the last caller gave up waiting, one token is asked for, so that a stall shows."""
        if seems_alive or self._is_closed or self._engine.errored:
            self._silent_since = None
        else:
            self._probe = asyncio.create_task(self._ask_for_a_token(prompt[:1]))

    async def _ask_for_a_token(self, prompt: Sequence[int]) -> None:
        with suppress(GenerationFailed):
            async for _ in self.generate(prompt, Sampling(max_tokens=1), None, True, is_probe=True):
                pass

    def _is_overdue(self, seconds: float) -> bool:
        return self._silent_since is not None and time.monotonic() - self._silent_since > seconds

    def failure(self) -> str | None:
        if self._engine.errored:
            return "vLLM's engine core has died"
        if self._is_overdue(self._stall_seconds):
            return f"vLLM has given no token for {self._stall_seconds:g} seconds"
        return None

    async def aclose(self) -> None:
        self._is_closed = True
        if self._probe:
            self._probe.cancel()
        if reader := self._engine.output_handler:
            reader.cancel()  # Or it would log the orderly end of the engine core as a crash.
        await asyncio.to_thread(self._engine.shutdown)
