"""A seeded checkpoint with Svara's vocabulary and SNAC's real shape, small enough for a CPU.

Each lesson is a prompt and the frames that answer it. The layers are trained to pick a lesson's
first token from the whole prompt. After that, each token's huge embedding drowns the layers out
and the head is a lookup table, so the frames come out exactly, at any temperature. Only the
lesson "stumble" has a fork: by the toss of a coin, it goes into a loop after three frames.
"""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers

from tests.support.signals import recording, tone
from vaak.audio.read import read_reference
from vaak.engines.snac.model import CONFIG_24KHZ
from vaak.tools.bench.decoder import seeded_snac

VOCABULARY, WIDTH, CHAIN_WIDTH = 156_940, 128, 96
STRAY = ord("A")
MORNING = b"English (Female): Good morning."
LONG_TEXT = "This sentence is long enough to need many frames, so there is time to interrupt it."
VEENAS = ("kavya", "apsara", "agastya", "vinaya", "maitri", *(f"other{n}" for n in range(6)))


def byte_tokenizer(family="svara"):
    """Id n is byte n. The added tokens have the real ids, and Svara's mix of special and not."""
    printable = [b for b in range(256) if chr(b) in pre_tokenizers.ByteLevel.alphabet()]
    others = [b for b in range(256) if b not in printable]
    vocabulary = {chr(b): b for b in printable} | {chr(256 + n): b for n, b in enumerate(others)}
    vocabulary |= {f"unused{n}": n for n in range(256, 128_000)}
    tokenizer = Tokenizer(models.BPE(vocabulary, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    named = {0: "<|begin_of_text|>", 9: "<|eot_id|>"}
    tokenizer.add_special_tokens([named.get(n, f"<|reserved_{n}|>") for n in range(256)])
    if family == "indic-speak":
        tokenizer.add_special_tokens(_indic_speaks_tokens())
        return tokenizer
    tokenizer.add_tokens([AddedToken(f"<custom_token_{n}>", special=False) for n in range(28_683)])
    tokenizer.add_special_tokens(["<|audio|>"])
    if family == "veena":
        tokenizer.add_special_tokens([f"<spk_{name}>" for name in VEENAS])
    return tokenizer


def _indic_speaks_tokens():
    turns = [f"<|{edge}_of_{n}|>" for n in ("speech", "human", "ai") for edge in ("start", "end")]
    controls = ["<|spare_0|>", *turns, "<|pad|>", "<|spare_1|>", "<|spare_2|>"]
    fields = ["<|speaker>", "<speaker|>", "<|style>", "<style|>"]
    codes, sounds = (f"<|snac_{n}|>" for n in range(28_672)), (f"<|sound_{n}|>" for n in range(18))
    return [*controls, *codes, *fields, *sounds]


def lively_snac(**changes):
    """Fresh weights give little but their biases. These give sound that depends on the codes."""
    snac, random = seeded_snac(**changes), torch.Generator().manual_seed(1)
    for name, weight in snac.named_parameters():
        if name.endswith("alpha"):
            weight.uniform_(0.5, 2.5, generator=random)
        elif name.endswith("bias"):
            weight.mul_(0.1)
    return snac


def turn(text):
    return [128259, 156939, *text.encode(), 128260, 128009]


def orpheus(text):
    return [128259, 128000, *text.encode(), 128009, 128260, 128261, 128257]


@dataclass
class Miniature:
    model: Path
    codec: Path
    snac: object
    reference: bytes
    prompts: dict
    frames: dict

    @property
    def env(self):
        return {"VLLM_MODEL": str(self.model), "SNAC_MODEL": str(self.codec)}

    def tokens(self, lesson):
        codes = [code for frame in self.frames[lesson] for code in frame]
        return [128266 + 4096 * (n % 7) + code for n, code in enumerate(codes)] + [128258]


def build(folder):
    snac, codec = lively_snac(), folder / "snac"
    codec.mkdir()
    (codec / "config.json").write_text(json.dumps(CONFIG_24KHZ))
    torch.save(snac.state_dict(), codec / "pytorch_model.bin")
    reference = recording(tone(1.1, 220) * tone(1.1, 3, 1) + tone(1.1, 1300, 0.1))
    prompts = _prompts(snac, reference)
    lengths = dict.fromkeys(prompts, 4) | {"hindi": 10, "long": 60}
    codes = iter(np.random.default_rng(0).permuted(np.tile(np.arange(1, 4096), (7, 1)), axis=1).T)
    frames = {name: [tuple(next(codes).tolist()) for _ in range(n)] for name, n in lengths.items()}
    frames["hindi"][4] = (*frames["hindi"][4][:2], 0, *frames["hindi"][4][3:])  # Code 0 is valid.
    frames["rut"] = [tuple(next(codes).tolist()) for _ in range(2)]
    miniature = Miniature(folder / "model", codec, snac, reference, prompts, frames)
    train(miniature, VOCABULARY, _add_slips).save_pretrained(miniature.model)
    byte_tokenizer().save(str(miniature.model / "tokenizer.json"))
    return miniature


def _prompts(snac, reference):
    """Spelt out here, and not by Vaak's prompter, so that a mistake there gives the wrong audio."""
    coarse, middle, fine = (
        level[0].tolist()
        for level in snac.encode(torch.tensor(read_reference(reference))[None, None])
    )
    codes = [
        (
            c,
            middle[2 * n],
            *fine[4 * n : 4 * n + 2],
            middle[2 * n + 1],
            *fine[4 * n + 2 : 4 * n + 4],
        )
        for n, c in enumerate(coarse)
    ]
    heard = [128266 + 4096 * slot + code for frame in codes for slot, code in enumerate(frame)]

    def cloning(before, tokens):
        example = [128261, 128257, *tokens, 128258, 128262, 128009]
        return [128000, *before, *example, *turn("Good morning."), 128261, 128257]

    inner_turn = [128259, 156939, *b" " + MORNING, 128009, 128260, 128261]
    return {
        "hindi": orpheus("Hindi (Male): नमस्ते दोस्तों।"),
        "hindi female": orpheus("Hindi (Female): नमस्ते दोस्तों।"),
        "morning": orpheus("English (Female): Good morning."),
        "evening": orpheus("English (Female): Good evening."),
        "happy": orpheus("English (Female): Good morning. <happy>"),
        "stray": orpheus("English (Female): Stray token here."),
        "long": orpheus(f"English (Female): {LONG_TEXT}"),
        "early": [128000, 128259, 156939, *b" " + MORNING, 128009, 128260, 128261, 128257],
        "svara": [128000, 128259, 156939, *MORNING, 128260, 128009, 128261, 128257],
        "notebook": [128259, 128000, *inner_turn, 128009, 128260, 128261, 128257],
        "clone": cloning([], heard),
        "clone with transcript": cloning(turn("A hum."), heard),
        "another clone": cloning([], [token ^ 2 for token in heard]),
        "stumble": orpheus("English (Female): Mind the step."),
    }


def train(miniature, vocabulary_size, add_slips):
    """`add_slips` edits the lookup table, and gives any prompts that it has made lessons of."""
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=vocabulary_size,
        hidden_size=WIDTH,
        intermediate_size=WIDTH,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=8192,
        bos_token_id=128000,
        eos_token_id=128009,
    )
    model = LlamaForCausalLM(config).requires_grad_(False)
    embed, head = model.model.embed_tokens.weight.normal_(), model.lm_head.weight.zero_()
    embed[[128257, 128261]] *= 0.01

    def chain(tokens):
        for token, successor in pairwise(tokens):
            # Every lesson ends in the same token, so their last codes share its direction.
            known = head[successor, :CHAIN_WIDTH]
            direction = known if known.any() else torch.randn(CHAIN_WIDTH)
            direction = torch.nn.functional.normalize(direction, dim=0)
            embed[token] = torch.nn.functional.pad(3000 * direction, (0, WIDTH - CHAIN_WIDTH))
            head[successor, :CHAIN_WIDTH] = 8 * direction

    for lesson, name in enumerate(miniature.prompts):
        head[miniature.tokens(name)[0], CHAIN_WIDTH + lesson] = 8
        chain(miniature.tokens(name))
    prompts = [*miniature.prompts.values(), *add_slips(miniature, embed, head, chain)]
    batch = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, prompts)), batch_first=True)
    lessons, ends = torch.arange(len(prompts)), torch.tensor(list(map(len, prompts))) - 1
    optimiser = torch.optim.Adam(model.model.layers.requires_grad_().parameters(), 2e-3)
    for _ in range(400):
        last = model.model(batch).last_hidden_state[lessons, ends]
        cosines = last[lessons, CHAIN_WIDTH + lessons] / WIDTH**0.5
        if cosines.min() > 0.95:
            return model.to(torch.bfloat16)
        optimiser.zero_grad()
        (1 - cosines).square().mean().backward()
        optimiser.step()
    raise AssertionError(f"the miniature did not learn its lessons: {cosines}")


def add_stray(miniature, embed, head, token):
    """A text token that beats the right one once, wherever the head lets text through."""
    head[token] = 1.5 * head[miniature.tokens("stray")[9]]
    embed[token] = embed[miniature.tokens("stray")[9]]


def _add_slips(miniature, embed, head, chain):
    # The rut's second frame leads to itself, and its first token ties with the right one.
    rut = miniature.tokens("rut")[:-1]
    chain([*rut, rut[7]])
    head[rut[0]] = head[miniature.tokens("stumble")[21]]
    add_stray(miniature, embed, head, STRAY)
    # The early layout stops short of the start of speech, so saying that is one more lesson.
    head[128257, CHAIN_WIDTH + len(miniature.prompts)] = 8
    return [miniature.prompts["early"][:-1]]
