"""Chatterbox's sizes are fixed in its code. This shrinks them, and then runs the real worker.

Run with `--build FOLDER`, it writes seeded weights of those sizes.
"""

import io
import string
import sys
from functools import partial
from pathlib import Path

import numpy as np
import s3tokenizer.model_v2
import soundfile
import torch
from chatterbox import mtl_tts
from chatterbox.models.s3gen import s3gen
from chatterbox.models.t3.llama_configs import LLAMA_520M_CONFIG_DICT
from safetensors.torch import save_file
from tokenizers import Tokenizer, models

MOST_TOKENS = 100


def with_sizes(kind, **sizes):
    return lambda *arguments, **given: kind(*arguments, **given | sizes)


def shrink():
    # The package watches heads up to the 16th, in layers up to the 14th.
    LLAMA_520M_CONFIG_DICT.update(num_hidden_layers=14, intermediate_size=16, head_dim=4)
    s3gen.ConditionalDecoder = with_sizes(s3gen.ConditionalDecoder, n_blocks=1, num_mid_blocks=1)
    s3gen.UpsampleConformerEncoder = with_sizes(
        s3gen.UpsampleConformerEncoder, num_blocks=1, linear_units=16
    )
    s3gen.HiFTGenerator = with_sizes(s3gen.HiFTGenerator, base_channels=32)
    encoder = s3tokenizer.model_v2.AudioEncoderV2
    s3tokenizer.model_v2.AudioEncoderV2 = lambda mels, width, heads, _, *rest: encoder(
        mels, width, heads, 0, *rest
    )
    inference = mtl_tts.T3.inference

    def short_inference(t3, **arguments):
        hooks = [len(layer.self_attn._forward_hooks) for layer in t3.tfmr.layers]
        assert len(set(hooks)) == 1, "an earlier utterance's hooks are still there"
        return partial(inference, t3, **arguments)(max_new_tokens=MOST_TOKENS)

    mtl_tts.T3.inference = short_inference


def build(folder):
    torch.manual_seed(0)
    t3, decoder = mtl_tts.T3(mtl_tts.T3Config.multilingual()), mtl_tts.S3Gen()
    encoder = mtl_tts.VoiceEncoder()
    with torch.no_grad():
        # One feature is constant, and so is a bias: to end when allowed, and a little for token 7.
        t3.speech_emb.weight[:, 0] = 8
        t3.speech_head.weight[:, 0] = 0
        t3.speech_head.weight[7, 0] = 0.5
        t3.speech_head.weight[6561:, 0] = -3
        t3.speech_head.weight[t3.hp.stop_speech_token, 0] = 3
    save_file(t3.state_dict(), folder / "t3_mtl23ls_v2.safetensors")
    torch.save(decoder.state_dict(), folder / "s3gen.pt")
    torch.save(encoder.state_dict(), folder / "ve.pt")

    special = ["[STOP]", "[UNK]", "[SPACE]", "[START]", "[en]", "[hi]"]
    letters = [*string.ascii_lowercase, *".,!?", *map(chr, range(0x900, 0x970))]
    vocabulary = {token: index for index, token in enumerate([*special, *letters])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], unk_token="[UNK]"))
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(folder / "grapheme_mtl_merged_expanded_v1.json"))

    voice = io.BytesIO()
    soundfile.write(voice, np.random.default_rng(0).normal(0, 0.1, 24_000), 24_000, format="WAV")
    voice.seek(0)
    model = mtl_tts.ChatterboxMultilingualTTS(t3, decoder.eval(), encoder.eval(), None, "cpu")
    model.prepare_conditionals(voice)
    model.conds.save(folder / "conds.pt")


shrink()
if sys.argv[1] == "--build":
    build(Path(sys.argv[2]))
else:
    from vaak.engines.resident.chatterbox.worker import Chatterbox, serve

    serve(Chatterbox)
