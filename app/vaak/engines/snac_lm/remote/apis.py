"""What llama-server and `vllm serve` are each asked, and how their answers are read.

Both take a prompt as ids and give ids back. A server that takes only text would turn the name of a
control token, typed by a user, into that token.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from vaak.engines.snac_lm.ids import SPEECH
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import TEXT_ENDS_BIAS, sampling_values
from vaak.errors import GenerationFailed
from vaak.scheduling import token_priority

Json = dict[str, Any]

# Whatever a request leaves out, a server fills in from its own flags or the model's files.
_NEUTRAL = {
    "temperature": 1.0,
    "top_p": 1.0,
    "top_k": 0,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
}


@dataclass(frozen=True)
class Served:
    """What a server says of itself. It answers `concurrency` prompts at once, if that is fixed."""

    model: str
    context_length: int
    concurrency: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.model, str) or (
            self.concurrency is not None and self.concurrency < 1
        ):
            raise ValueError("it names no model, or answers no prompt")

    @property
    def short_name(self) -> str:
        return self.model.rstrip("/").rpartition("/")[2]


class TokenRequest(NamedTuple):
    prompt: Sequence[int]
    sampling: Sampling
    seed: int | None
    urgent: bool
    stops: Sequence[int]


class TokenApi(Protocol):
    about_path: str
    generate_path: str

    def served(self, about: Json) -> Served:
        """Raises LookupError, TypeError or ValueError if another kind of server wrote `about`."""

    def body(self, request: TokenRequest, served: Served) -> Json: ...

    def read(self, event: Json) -> tuple[list[int], bool]:
        """The new ids, and whether they are the last."""


class LlamaCppApi:
    about_path, generate_path = "/props", "/completion"

    def served(self, about: Json) -> Served:
        context_length = about["default_generation_settings"]["n_ctx"]
        return Served(about["model_path"], int(context_length), int(about["total_slots"]))

    def body(self, request: TokenRequest, served: Served) -> Json:
        values = _NEUTRAL | sampling_values(request.sampling)
        return {
            "prompt": list(request.prompt),
            "stream": True,
            "return_tokens": True,
            "n_predict": values.pop("max_tokens"),
            "repeat_penalty": values.pop("repetition_penalty"),
            "repeat_last_n": served.context_length,
            **values,
            # As vLLM samples. Its own order has the temperature last, which changes top-p's choice.
            # Build 9222 has no penalty on the GPU, so this order keeps all sampling on the CPU.
            # With top-k first, a token that the penalty should lift into the top k stays out.
            "samplers": ["penalties", "top_k", "temperature", "min_p", "top_p"],
            "seed": -1 if request.seed is None else request.seed % (2**32 - 1),  # 2³² - 1 is none.
            # A prompt that is read in other batches gives slightly other logits.
            "cache_prompt": request.seed is None,
            "logit_bias": list(TEXT_ENDS_BIAS.items()),
            # Where the stops have other names, as in Indic-Speak, the client hangs up at their ids.
            "stop": [f"<custom_token_{stop - SPEECH.start}>" for stop in request.stops],
            "ignore_eos": not request.stops,
        }

    def read(self, event: Json) -> tuple[list[int], bool]:
        return ([], True) if event["stop"] else (_ids(event["tokens"]), False)


class VllmApi:
    about_path, generate_path = "/v1/models", "/v1/completions"

    def served(self, about: Json) -> Served:
        base = about["data"][0]  # Any adapters come after it.
        return Served(base["id"], int(base["max_model_len"]))

    def body(self, request: TokenRequest, served: Served) -> Json:
        return {
            "model": served.model,
            "prompt": list(request.prompt),
            "stream": True,
            "return_token_ids": True,
            **_NEUTRAL,
            **sampling_values(request.sampling),
            "seed": None if request.seed is None else request.seed % 2**63,
            "logit_bias": TEXT_ENDS_BIAS,
            "stop_token_ids": list(request.stops),
            "ignore_eos": not request.stops,
            "priority": token_priority(request.urgent),
        }

    def read(self, event: Json) -> tuple[list[int], bool]:
        if not event["choices"]:  # It may have been told to report usage.
            return [], False
        choice = event["choices"][0]
        if (ending := choice.get("finish_reason")) not in (None, "stop", "length"):
            message = f"The token server ended the request with {ending!r}."
            raise GenerationFailed(message, code="engine_failed")
        return _ids(choice["token_ids"] or []), ending is not None


def _ids(tokens: object) -> list[int]:
    if not isinstance(tokens, list) or any(type(token) is not int for token in tokens):
        raise TypeError("these are not token ids")
    return tokens


APIS: dict[str, TokenApi] = {"llama.cpp": LlamaCppApi(), "vllm": VllmApi()}
