"""Has Kokoro say the script the exact way, and saves each line's prosody and statistics.

    python -m training.kokoro.measure TEXTS EXAMPLES

TEXTS is a folder with a file of sentences for each language. assets/kokoro-predictor.md names
those that were used. A line takes about a second, and a run that was stopped goes on from there.
"""

import sys
from pathlib import Path

import numpy as np

from training.kokoro.script import Script
from vaak.engines.onnx.kokoro.backend import KokoroBackend
from vaak.engines.onnx.kokoro.network import RewrittenNetwork, open_network
from vaak.engines.onnx.kokoro.predictor import GROUPS
from vaak.engines.onnx.session import Runner
from vaak.models.backends import load_card
from vaak.settings import Settings, usable_cores
from vaak.tools.bench.kokoro import inputs_for

LINES = 1700


def open_kokoro() -> tuple[KokoroBackend, RewrittenNetwork]:
    settings = Settings.load()
    backend = KokoroBackend(load_card("kokoro"), settings)
    network = open_network(backend.files.model(), settings.vaak_cache_dir, usable_cores())
    if not isinstance(network, RewrittenNetwork):
        sys.exit("Kokoro's statistics can be measured only where there is a C++ compiler.")
    return backend, network


def main(texts: Path, examples: Path) -> None:
    backend, network = open_kokoro()
    script = Script(texts)
    examples.mkdir(exist_ok=True)
    for number in range(LINES):
        if (path := examples / f"{number}.npz").exists():
            continue
        line = script.line(number)
        inputs = inputs_for(backend, line.text, line.speaker, line.language)
        sentence = network.sentence(inputs, Runner(), line.semitones)
        _, statistics = sentence.whole()
        measured = {norm: statistics[norm] for norms in GROUPS for norm in norms}
        np.savez(path, allow_pickle=False, **sentence.prosody._asdict(), **measured)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
