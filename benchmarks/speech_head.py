"""A step of real vLLM with and without the speech-only head, at Svara's width and vocabulary."""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.host import describe_host
from vaak.engines.snac_lm.sampling import Sampling
from vaak.settings import Settings

LAYERS, STEPS = 1, 6


async def step_seconds(source):
    deltas = source.generate(
        [128000, 128257], Sampling(temperature=0, max_tokens=STEPS), None, True
    )
    times = [time.perf_counter() async for delta in deltas for _ in delta]
    return (times[-1] - times[0]) / (len(times) - 1)


async def main(folder):
    Settings.load().export_library_defaults()
    from transformers import LlamaConfig

    from vaak.engines.snac_lm.embedded.tokens import VllmTokens

    config = LlamaConfig(
        architectures=["LlamaForCausalLM"],
        vocab_size=156_940,
        hidden_size=3072,
        intermediate_size=8192,
        num_hidden_layers=LAYERS,
        num_attention_heads=24,
        num_key_value_heads=8,
        tie_word_embeddings=True,
        dtype="bfloat16",
    )
    config.save_pretrained(folder)
    sources = {}
    for name in ("full", "speech"):
        settings = Settings.load(vaak_speech_head=name == "speech", vllm_gpu_memory_utilization=0.3)
        launch = Launch(settings, config.to_dict(), describe_host())
        settings.export_library_defaults(**launch.environment())
        arguments = launch.engine_arguments(folder, 1)
        sources[name] = await VllmTokens.start(arguments | {"load_format": "dummy"}, 600)
    rounds = [[await step_seconds(source) for source in sources.values()] for _ in range(5)]
    for (name, source), times in zip(sources.items(), zip(*rounds, strict=True), strict=True):
        print(f"{name} head, {LAYERS} layers: {1000 * median(times):.1f} ms a step")
        await source.aclose()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
