"""Cards for a program and for a seeded VITS checkpoint, as a user would write them."""

import json
import string

ESPEAK = ["espeak-ng", "--stdin", "-s", "150", "-v", "{speaker}", "-w", "{output}"]


def command_card(folder, command=ESPEAK, limits=""):
    (folder / "command.toml").write_text(f"""
name = "command"
engine = "command"
licence = "Mine"
command = {json.dumps(command)}
{limits}
[voices]
en_female = {{ speaker = "en-us+f3", language = "en", gender = "female" }}
en_male = {{ speaker = "en-us", language = "en", gender = "male" }}
""")
    return str(folder / "command.toml")


def vits_card(folder, male_speaker=1):
    import torch
    from transformers import VitsConfig, VitsModel, VitsTokenizer

    letters = {letter: number for number, letter in enumerate("_ " + string.ascii_lowercase)}
    (folder / "vocab.json").write_text(json.dumps(letters))
    tokenizer = VitsTokenizer(folder / "vocab.json", pad_token="_", language="eng", phonemize=False)
    tokenizer.save_pretrained(folder / "weights")
    narrow = ("hidden_size", "ffn_dim", "flow_size", "spectrogram_bins", "speaker_embedding_size")
    config = VitsConfig(
        vocab_size=len(letters) + 1,
        num_speakers=2,
        num_hidden_layers=1,
        upsample_initial_channel=32,
        **dict.fromkeys(narrow, 16),
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = VitsModel(config).requires_grad_(False)
    model.decoder.conv_post.weight *= 0.5
    model.save_pretrained(folder / "weights")
    (folder / "vits.toml").write_text(f"""
name = "vits"
engine = "vits"
licence = "Mine"
repository = "weights"
[voices]
en_female = {{ speaker = 0, language = "en", gender = "female" }}
en_male = {{ speaker = {male_speaker}, language = "en", gender = "male", repository = "weights" }}
""")
    return str(folder / "vits.toml")
