"""A self-hosted server reports to nobody, and neither do the libraries in it."""

import os

_SWITCHES = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "VLLM_NO_USAGE_STATS": "1",
}


def switch_off() -> None:
    """Libraries read these as they are imported, and child processes inherit them."""
    for name, value in _SWITCHES.items():
        if not os.environ.get(name):
            os.environ[name] = value
