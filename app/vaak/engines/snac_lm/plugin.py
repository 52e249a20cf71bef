"""The entry point that vLLM calls in each of its processes."""

ARCHITECTURE = "VaakSpeechLlamaForCausalLM"


def register() -> None:
    from vllm import ModelRegistry

    if ARCHITECTURE not in ModelRegistry.get_supported_archs():
        # By name, so that the model's code does not start CUDA in the parent process.
        ModelRegistry.register_model(
            ARCHITECTURE, f"{__package__}.embedded.speech_head:{ARCHITECTURE}"
        )
