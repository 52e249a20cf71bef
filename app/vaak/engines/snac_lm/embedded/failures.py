"""Adds a remedy to what vLLM says of a start that fails."""

import re

from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.warm_up import NONSENSE

_OUT_OF_MEMORY = re.compile(r"out of memory|free memory|cache memory|cache blocks", re.IGNORECASE)
# vLLM passes on only that its engine core failed, and a kernel is one cause of that.
_MAY_BE_FP8 = re.compile(rf"{NONSENSE}|fp8|quantiz|kernel|engine ?core", re.IGNORECASE)


def explain_failure(error: Exception, launch: Launch) -> str:
    cause = f"{str(error).rstrip('.')}."
    if _OUT_OF_MEMORY.search(cause):
        return f"{cause} Free some of the GPU's memory, or lower VLLM_MAX_MODEL_LEN."
    switches = []
    if "fp8" in (launch.quantization or "") and not launch.prequantized:
        switches.append("VLLM_QUANTIZATION=none")
    if launch.cache_dtype != "auto":
        switches.append("VLLM_KV_CACHE_DTYPE=auto")
    if switches and _MAY_BE_FP8.search(cause):
        return f"{cause} FP8 may be the cause: to turn it off, set {' and '.join(switches)}."
    return cause
