"""Whether this machine has an NVIDIA GPU."""

import shutil
import subprocess


def nvidia_gpus() -> list[str]:
    """Asks the driver, because importing torch for this would take seconds."""
    tool = shutil.which("nvidia-smi")
    if tool is None:
        return []
    listing = subprocess.run([tool, "-L"], capture_output=True, text=True, check=False).stdout
    return [line.partition(" (UUID")[0] for line in listing.splitlines() if line.startswith("GPU")]
