"""LoRA voices on the real vLLM, and adapters that do not fit."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from tests.support.adapters import save_adapter, teach
from tests.support.lessons import assert_is_lesson, say
from tests.support.miniature import WIDTH
from tests.support.servers import vaak_serve
from vaak import Speaker, VaakError

pytestmark = pytest.mark.xdist_group("vllm")


def card_with(miniature, folder, *adapters):
    voice = 'speaker = "English (Female)", language = "en"'
    lines = [
        'name = "tuned"\nengine = "snac_lm"\nlicence = "Mine"\nlayout = "orpheus"',
        f"repository = {json.dumps(str(miniature.model))}",
        f"codec = {json.dumps(str(miniature.codec))}",
        f"[voices]\nbase = {{ {voice} }}",
        *(f'{name} = {{ {voice}, adapter = "{name}" }}' for name in adapters),
    ]
    (folder / "tuned.toml").write_text("\n".join(lines))
    return str(folder / "tuned.toml")


@pytest.mark.slow
def test_adapters_change_their_own_frames_and_not_their_neighbours(miniature, tmp_path):
    teach(miniature, tmp_path / "asha", "morning", "evening")
    teach(miniature, tmp_path / "ravi", "morning", "happy")
    env = {
        "VAAK_MODEL": card_with(miniature, tmp_path, "asha", "ravi"),
        "SNAC_DTYPE": "float32",
        "SNAC_COMPILE": "false",
        "VAAK_MAX_STREAMS": "8",
        "VAAK_CACHE_MB": "0",
    }
    lessons = [("base", "morning"), ("asha", "evening"), ("ravi", "happy")] * 2
    with vaak_serve(env=env) as server, ThreadPoolExecutor(len(lessons)) as threads:
        heard = list(threads.map(lambda each: say(server, "Good morning.", each[0], {}), lessons))
    for (_, lesson), samples in zip(lessons, heard, strict=True):
        assert_is_lesson(samples, miniature, lesson)


@pytest.mark.parametrize(
    ("width", "changes", "cause"),
    [
        (64, {}, r"has the shape \[4, 64\], where the model needs \[4, 128\]"),
        (WIDTH, {"module": "model.layers.27.mlp.down_proj"}, "the model has no .*layers.27"),
        (WIDTH, {"module": "model.layers.0.attn.c_attn"}, "the model has no .*c_attn"),
        (WIDTH, {"use_dora": True}, "it sets use_dora"),
        (WIDTH, {"modules_to_save": ["lm_head"]}, "it sets modules_to_save"),
        (WIDTH, {"peft_type": "IA3"}, "it is not a LoRA"),
        (WIDTH, {"r": 1024}, "its rank is 1024"),
    ],
)
def test_an_adapter_that_does_not_fit_stops_start_up(miniature, tmp_path, width, changes, cause):
    save_adapter(tmp_path / "asha", torch.ones(4, width), torch.ones(width, 4), **changes)
    with pytest.raises(VaakError, match=f"The adapter .*asha cannot be used.*{cause}"):
        Speaker(card_with(miniature, tmp_path, "asha")).speak("Good morning.")
