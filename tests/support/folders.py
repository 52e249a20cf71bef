"""Folders that decide which voices can be had, whatever the hub has."""

import re

import numpy as np

from vaak.files import asset


def piper_without_voices(folder):
    """The path of Piper's own card, with an empty folder for its repository."""
    (empty := folder / "empty").mkdir()
    card = asset("models", "piper.toml").read_text()
    path = folder / "piper.toml"
    path.write_text(re.sub(r"(?m)^repository = .*", f'repository = "{empty}"', card, count=1))
    return path


def kokoro_voices(folder):
    """Files of the right size, for an engine that never reads them."""
    (voices := folder / "kokoro").mkdir()
    for name in ("af_heart", "af_sky", "hf_alpha", "hm_omega"):
        np.ones((510, 256), np.float32).tofile(voices / f"{name}.bin")
    return voices
