"""Whisper, in a process of its own, so that it holds neither the server's GIL nor its cores."""

from __future__ import annotations

import os
import sys

import torch
import transformers

from vaak.asr.transcript import WindowRequest, WindowResult
from vaak.asr.whisper import Whisper
from vaak.errors import GenerationFailed, ModelUnavailable, VaakError
from vaak.worker_process import answer_questions


def main(folder: str, threads: str) -> None:
    os.nice(15)
    torch.set_num_threads(int(threads))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    whisper = None

    def answer(request: WindowRequest) -> WindowResult:
        nonlocal whisper
        try:
            whisper = whisper or Whisper(folder)
            return whisper.answer(request)
        except VaakError:
            raise
        except Exception as error:
            message = f"Whisper, from {folder}, failed: {error}"
            if whisper:
                raise GenerationFailed(message, code="engine_failed") from error
            raise ModelUnavailable(message) from error

    answer_questions(answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
