"""The one way in which Vaak finds this machine's NVIDIA GPUs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vaak.settings import BuildEnvironment


@dataclass(frozen=True)
class Gpu:
    """Sizes are in bytes, and bandwidth in bytes a second. None is what the driver will not say."""

    name: str
    capability: tuple[int, int]
    memory: int | None = None
    bandwidth: float | None = None

    @property
    def native_fp8(self) -> bool:
        return self.capability >= (8, 9)

    @property
    def weight_only_fp8(self) -> bool:
        return self.capability >= (7, 5)


@dataclass(frozen=True)
class Driver:
    """`gpus` are those that CUDA may see, and `cuda` is the highest major version that it runs."""

    gpus: tuple[Gpu, ...] = ()
    version: str | None = None
    cuda: int | None = None


def ask_driver() -> Driver:
    """Through NVML, which takes no memory on a GPU. Importing torch would take seconds."""
    import pynvml as nvml

    def ask(question: Callable[..., Any], *arguments: object) -> Any:
        try:
            return question(*arguments)
        except nvml.NVMLError:  # MIG slices and virtual GPUs keep some facts to themselves.
            return None

    def find(device: str) -> Any:
        if device.isdigit():
            return ask(nvml.nvmlDeviceGetHandleByIndex, int(device))
        return ask(nvml.nvmlDeviceGetHandleByUUID, device)

    def describe(handle: Any) -> Gpu:
        card = ask(nvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle, handle) or handle
        memory = ask(nvml.nvmlDeviceGetMemoryInfo, handle)
        megahertz = ask(nvml.nvmlDeviceGetMaxClockInfo, handle, nvml.NVML_CLOCK_MEM)
        bus_bits = ask(nvml.nvmlDeviceGetMemoryBusWidth, handle)
        return Gpu(
            name=nvml.nvmlDeviceGetName(card),
            capability=nvml.nvmlDeviceGetCudaComputeCapability(card),
            memory=memory.total if memory else None,
            # Memory moves data twice a tick.
            bandwidth=2 * megahertz * 1e6 * bus_bits / 8 if megahertz and bus_bits else None,
        )

    try:
        nvml.nvmlInit()
    except nvml.NVMLError:
        return Driver()
    try:
        visible_devices = BuildEnvironment().cuda_visible_devices
        every = map(str, range(nvml.nvmlDeviceGetCount()))
        devices = visible_devices.split(",") if visible_devices else every
        handles = [find(device.strip()) for device in devices]
        # This one asks the CUDA library that would be loaded, which may be newer than the driver.
        cuda = ask(nvml.nvmlSystemGetCudaDriverVersion_v2)
        return Driver(
            gpus=tuple(describe(handle) for handle in handles if handle is not None),
            version=nvml.nvmlSystemGetDriverVersion(),
            cuda=cuda // 1000 if cuda else None,
        )
    finally:
        nvml.nvmlShutdown()
