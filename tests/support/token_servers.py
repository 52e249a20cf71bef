"""The real token servers on loopback, and the miniature as the GGUF file that llama.cpp reads."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import gguf
import httpx
import psutil
from safetensors.torch import load_file

from tests.support import BIN, CACHE, eventually
from tests.support.servers import end, free_port

KEY = "a-key-for-tokens"


class TokenServer:
    """It keeps its port from one start to the next, as a server that is restarted does."""

    def __init__(self, command, env=()):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, headers={"authorization": f"Bearer {KEY}"})
        self._command = [*command, "--host", "127.0.0.1", "--port", self.port, "--api-key", KEY]
        self._env, self.process = os.environ | dict(env), None

    def start(self, *flags):
        command = list(map(str, [*self._command, *flags]))
        with tempfile.NamedTemporaryFile() as log:
            self.process = psutil.Popen(command, env=self._env, stdout=log, stderr=log)

            def is_ready():
                assert self.process.poll() is None, Path(log.name).read_text()[-6000:]
                try:
                    return self.http.get("/health").is_success
                except httpx.TransportError:
                    return False

            eventually(is_ready, 600)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            end(self.process)
        self.http.close()


def llama_program():
    program = shutil.which("llama-server") or shutil.which(CACHE / "llama/bin/llama-server")
    assert program, "These tests need llama-server. `make test` installs it, with micromamba."
    return program


def llama_server():
    return TokenServer([llama_program(), "--offline", "--threads", 1, "--ctx-size", 8192])


def vllm_serve(model, folder):
    # The command asks for the version of a package named vllm, and the CPU build has another name.
    (record := folder / "vllm-0.32.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: vllm\nVersion: 0.32.0+cpu\n")
    flags = "--enforce-eager --dtype bfloat16 --max-model-len 4096 --gpu-memory-utilization 0.1"
    env = {"VLLM_HOST_IP": "127.0.0.1", "VLLM_CPU_OMP_THREADS_BIND": "nobind"}
    env["PYTHONPATH"] = str(folder)
    cache = ["--kv-cache-memory-bytes", 256 << 20]
    return TokenServer([BIN / "vllm", "serve", model, *flags.split(), *cache], env)


def save_gguf(folder, path, vocabulary_size=None):
    """A smaller `vocabulary_size` makes it a model of text alone."""
    config = json.loads((folder / "config.json").read_bytes())
    size = vocabulary_size or config["vocab_size"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_parameters"]["rope_theta"])
    _add_vocabulary(writer, json.loads((folder / "tokenizer.json").read_bytes()), size)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(folder / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers keeps a head's rotated pairs half a head apart, and llama.cpp together.
            by_half = weight.unflatten(0, (config["num_attention_heads"], 2, -1))
            weight = by_half.transpose(1, 2).flatten(0, 2)
        values = weight[:size].half() if weight.ndim == 2 else weight.float()
        writer.add_tensor(names.get_name(name, [".weight"]), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_vocabulary(writer, tokenizer, size):
    kinds = gguf.TokenType
    tokens = {number: (text, kinds.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for each in tokenizer["added_tokens"]:
        tokens[each["id"]] = (
            each["content"],
            kinds.CONTROL if each["special"] else kinds.USER_DEFINED,
        )
    texts, types = zip(*(tokens[number] for number in range(size)), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list(texts)
    writer.add_token_types(types)
    writer.add_token_merges(["a b"])  # It will not load with none.
    writer.add_bos_token_id(128000)
    writer.add_eos_token_id(128009)


def settings_for(server, miniature, folder, api="llama.cpp"):
    """Vaak is given the tokenizer alone, and no weights."""
    shutil.copy(miniature.model / "tokenizer.json", folder)
    return {
        "VAAK_TOKEN_SERVER": server.url,
        "VAAK_TOKEN_API": api,
        "VAAK_TOKEN_KEY": KEY,
        "TOKENIZER_MODEL": str(folder),
        "SNAC_MODEL": str(miniature.codec),
        "SNAC_DTYPE": "float32",
        "SNAC_COMPILE": "false",
        "VAAK_QUEUE_SECONDS": "120",
        "VAAK_CACHE_MB": "0",
        "HF_HUB_OFFLINE": "1",
    }
