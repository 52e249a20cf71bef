"""VoxCPM2's own code, in its own environment. It streams 160 ms at a time.

The model has no speakers, and invents one for each text. So a described voice is made to say one
sample, and everything else is cloned from that.
"""

from __future__ import annotations

import io
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from voxcpm import VoxCPM

from vaak.engines.resident.child.serving import BrokenTake, Speech, Step, serve
from vaak.engines.resident.child.tensors import (
    RecentVoices,
    as_wav,
    in_pieces,
    seed_torch,
    warm_up_recording,
)
from vaak.engines.resident.messages import Job, Ready
from vaak.files import new_folder

# A patch is 160 ms. The package allows six for each token of text, and ten more.
_PATCHES_PER_TOKEN, _SPARE_PATCHES = 6, 10
_MOST_PATCHES = 400
_FEWEST_SAMPLE_PATCHES = 12
_SAMPLE_ATTEMPTS = 3
_FAINTEST_SAMPLE = 0.01
_SAMPLE_FILE = "sample.wav"


class VoxCpm:
    def __init__(self, weights: Path, step: Step) -> None:
        # Its compiled kernels are for CUDA, and fail to build without a C compiler.
        compiles = torch.cuda.is_available() and bool(shutil.which("gcc"))
        package = VoxCPM.from_pretrained(str(weights), load_denoiser=False, optimize=compiles)
        self._model = model = package.tts_model
        self._step = step
        _check_weights(model, weights)
        self._references = RecentVoices(self._as_reference)
        self._prompts = RecentVoices(self._as_prompt)
        self._sample = lru_cache(32)(self._make_sample)
        self._as_reference(as_wav(warm_up_recording()))
        self.ready = Ready(model.device, model.config.dtype, model.sample_rate)

    def speak(self, job: Job) -> Speech:
        settings = job.settings
        wav = as_wav(job.reference) if job.reference else self._described(**settings["design"])
        prompt = self._references.of(wav)
        if transcript := settings.get("transcript"):
            prompt = prompt | self._prompts.of(wav)
            prompt |= {"mode": "ref_continuation", "prompt_text": f"{transcript} "}
        seed_torch(job.seed)
        for wave in self._generate(job.text, prompt, **settings["generation"]):
            yield from in_pieces(wave)

    def _generate(
        self, text: str, prompt: Mapping[str, Any] | None, **settings: Any
    ) -> Iterator[torch.Tensor]:
        """The package says nothing when it stops at its limit, so we count."""
        tokens = len(self._model.text_tokenizer(text))
        limit = min(_PATCHES_PER_TOKEN * tokens + _SPARE_PATCHES, _MOST_PATCHES)
        patches = self._model.generate_with_prompt_cache_streaming(
            text,
            prompt,
            max_len=limit,
            retry_badcase_ratio_threshold=_PATCHES_PER_TOKEN,
            **settings,
        )
        with closing(patches):  # It has put stateful layers into the decoder, until it is closed.
            for count, (wave, _, _) in enumerate(patches, 1):
                self._step()
                if count == limit:
                    raise BrokenTake("budget")
                yield wave

    def _as_reference(self, wav: bytes) -> Any:
        return self._model.build_prompt_cache(reference_wav_path=io.BytesIO(wav))

    def _as_prompt(self, wav: bytes) -> Any:
        return self._model.build_prompt_cache(prompt_text="", prompt_wav_path=io.BytesIO(wav))

    def _described(self, text: str, folder: str | None) -> bytes:
        """A sample in a `folder` outlives the worker. If two servers make it, the first's holds."""
        if folder is None:
            return self._sample(text)
        if not Path(folder).is_dir():
            sample = self._sample(text)
            try:
                with new_folder(Path(folder)) as draft:
                    (draft / _SAMPLE_FILE).write_bytes(sample)
            except OSError:  # The cache is full or read-only. The seed still gives this sample.
                return sample
        return Path(folder, _SAMPLE_FILE).read_bytes()

    def _make_sample(self, text: str) -> bytes:
        """Seeded by the text alone, so that no request's seed or options change the speaker."""
        for attempt in range(_SAMPLE_ATTEMPTS):
            seed_torch(zlib.crc32(text.encode(), attempt))
            try:
                waves = list(self._generate(text, None, min_len=_FEWEST_SAMPLE_PATCHES))
            except BrokenTake:
                continue
            wave = torch.cat(waves, dim=-1).flatten().float()
            if wave.abs().max() >= _FAINTEST_SAMPLE:
                return as_wav(wave.numpy().tobytes(), self._model.sample_rate)
        raise BrokenTake("empty")


def _check_weights(model: Any, folder: Path) -> None:
    """The package leaves a part at random values if the checkpoint lacks it."""
    if type(model).__name__ != "VoxCPM2Model":
        raise SystemExit("The checkpoint is not of VoxCPM2.")
    with safe_open(folder / "model.safetensors", "pt") as file:
        names = file.keys()
    found = {name.partition(".")[0] for name in names} | {"audio_vae"}
    needed = {name.partition(".")[0] for name, _ in model.named_parameters()}
    if missing := sorted(needed - found):
        raise SystemExit(f"The checkpoint has no weights for {', '.join(missing)}.")


if __name__ == "__main__":
    serve(VoxCpm)
