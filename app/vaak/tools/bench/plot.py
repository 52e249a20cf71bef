"""A load test as a picture."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def plot(levels: Sequence[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    first, speed, on_time = figure.subplots(1, 3)
    streams = [level["streams"] for level in levels]
    for name in ("p50", "p95", "p99"):
        first.plot(streams, [level["first_audio_ms"][name] for level in levels], "o-", label=name)
    first.legend()
    speed.plot(streams, [level["times_real_time"] for level in levels], "o-")
    on_time.plot(streams, [100 * level["on_time"] for level in levels], "o-")
    titles = ("Time to first audio (ms)", "Speed (× real time)", "Streams on time (%)")
    for axes, title in zip((first, speed, on_time), titles, strict=True):
        axes.set(title=title, xlabel="Concurrent streams", ylim=(0, None))
        axes.grid(alpha=0.3)
    figure.savefig(path)
