"""A recording of any length, as passes that Whisper can finish.

It hears 30 seconds at once and writes 448 tokens, which some Indian scripts fill far sooner.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from vaak.asr.transcript import RATE, Transcript, WindowRequest, WindowResult
from vaak.audio.activity import QUIET
from vaak.audio.pcm import silence
from vaak.core import Samples

Ask = Callable[[WindowRequest], Awaitable[WindowResult]]

WINDOW = 30 * RATE
_SHORTEST_SOUND = RATE // 10
_SHORTEST_TO_HALVE = 8 * RATE
_LEAST_PROGRESS = RATE
_STEP = RATE // 5


def _sounding(samples: Samples) -> tuple[int, int]:
    """From the first sample above `QUIET` to just past the last. Empty if there is none."""
    loud = np.flatnonzero(np.abs(samples) > QUIET)
    return (int(loud[0]), int(loud[-1]) + 1) if len(loud) else (0, 0)


def _quietest(samples: Samples, earliest: int, latest: int) -> int:
    steps = samples[earliest : latest - (latest - earliest) % _STEP].reshape(-1, _STEP)
    return earliest + int(np.square(steps).sum(axis=1).argmin()) * _STEP + _STEP // 2


def windows(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Each cut is at the quietest moment of a window's last ten seconds."""
    held, length = [silence(0)], 0
    for block in blocks:
        held.append(block)
        length += len(block)
        while length > WINDOW:
            samples = np.concatenate(held) if len(held) > 1 else held[0]
            cut = _quietest(samples, WINDOW * 2 // 3, WINDOW)
            yield samples[:cut]
            held, length = [samples[cut:]], length - cut
    yield np.concatenate(held)


async def hear_all(ask: Ask, blocks: Iterable[Samples], request: WindowRequest) -> Transcript:
    heard, cuts = Transcript(request.language), windows(blocks)
    while (window := await asyncio.to_thread(next, cuts, None)) is not None:
        await _hear(ask, replace(request, samples=window, offset=heard.duration), heard)
        heard.duration += len(window) / RATE
    return heard


async def _hear(ask: Ask, request: WindowRequest, heard: Transcript) -> None:
    """Goes on from where Whisper left off. If it got nowhere, it is given half at a time."""
    first, last = _sounding(request.samples)
    if last - first < _SHORTEST_SOUND:  # Given silence, Whisper makes words up.
        return
    # It starts its first segment within a second, wherever the speech really starts.
    request = _from(request, max(0, first - _STEP))
    samples = request.samples
    result = await ask(replace(request, language=heard.language))
    if result.passages or result.broken:  # Noise has a likeliest language too.
        heard.language = result.language
    cut = round((result.passages[-1].end - request.offset) * RATE) if result.passages else 0
    if result.complete or cut >= _LEAST_PROGRESS:
        heard.segments += result.passages
    elif len(samples) >= _SHORTEST_TO_HALVE:
        cut = _quietest(samples, len(samples) // 3, len(samples) * 2 // 3)
        await _hear(ask, replace(request, samples=samples[:cut]), heard)
    else:
        heard.segments += filter(None, [*result.passages, result.broken])
        return
    if not result.complete:
        await _hear(ask, _from(request, cut), heard)


def _from(request: WindowRequest, start: int) -> WindowRequest:
    return replace(request, samples=request.samples[start:], offset=request.offset + start / RATE)
