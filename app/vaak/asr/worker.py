"""Whisper, in a process of its own, so that it holds neither the server's GIL nor its cores.

It reads pickled questions from its parent, answers each, and ends when the pipe closes.
"""

from __future__ import annotations

import os
import pickle
import sys

import torch
import transformers

from vaak.asr.transcript import WindowResult
from vaak.asr.whisper import Whisper
from vaak.errors import GenerationFailed, ModelUnavailable, VaakError


def main(folder: str, threads: str) -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    os.nice(15)
    torch.set_num_threads(int(threads))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    whisper = None
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        answer: WindowResult | VaakError
        try:
            whisper = whisper or Whisper(folder)
            answer = whisper.answer(request)
        except VaakError as error:
            answer = error
        except Exception as error:  # noqa: BLE001 - raised again in the parent.
            kind = GenerationFailed if whisper else ModelUnavailable
            answer = kind(f"Whisper, from {folder}, failed: {error}")
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
