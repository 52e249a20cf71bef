"""The engines and models that come with Vaak. The layers above name them only through here."""

from importlib.util import find_spec

from vaak.engines.gpus import ask_driver
from vaak.settings import Settings

# By a card's `engine`. Only those in use are imported.
BUILT_IN = {
    "snac_lm": "vaak.engines.snac_lm.backend:SnacLmBackend",
    "piper": "vaak.engines.onnx.piper.backend:PiperBackend",
    "kokoro": "vaak.engines.onnx.kokoro.backend:KokoroBackend",
    "vits": "vaak.engines.vits.backend:VitsBackend",
    "command": "vaak.engines.command:CommandBackend",
    "server": "vaak.engines.speech_server.backend:SpeechServerBackend",
    "chatterbox": "vaak.engines.resident.chatterbox.backend:ChatterboxBackend",
    "voxcpm": "vaak.engines.resident.voxcpm.backend:VoxCpmBackend",
}
FOR_CLONING = "That takes svara-clone."
FOR_COMMERCIAL_USE = (
    "Kokoro's voices for the same languages are free for any use (Apache-2.0): "
    "set VAAK_MODEL=kokoro."
)


def default_models(settings: Settings) -> tuple[list[str], str]:
    """Those that suit this machine, most preferred first, and the reason."""
    if settings.vaak_token_server:
        return ["svara"], "VAAK_TOKEN_SERVER is set"
    if settings.vllm_model:
        return ["svara"], "VLLM_MODEL is set"
    if not ask_driver().gpus:
        return ["piper", "kokoro"], "there is no CUDA GPU here, which Svara needs"
    if find_spec("vllm") is None:
        return ["piper", "kokoro"], "vLLM is not installed; the extra 'gpu' brings it, for Svara"
    return ["svara"], "a CUDA GPU and vLLM are here"
