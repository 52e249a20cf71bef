"""Files that are damaged, replaced or pinned, from a hub of our own on loopback."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from onnx import TensorProto, helper
from safetensors.numpy import save

from tests.support.servers import vaak
from vaak.errors import BadInput, ModelUnavailable
from vaak.hub import Hub
from vaak.models.backends import load_backend, load_card
from vaak.settings import Settings

OLD, NEW = "a" * 40, "b" * 40


def onnx_model(fill):
    """Large enough to be given a receipt."""
    weights = helper.make_tensor("w", TensorProto.UINT8, [1 << 21], bytes([fill]) * (1 << 21), True)
    return helper.make_model(helper.make_graph([], "g", [], [], [weights])).SerializeToString()


def files_of(version):
    return {
        "v.onnx": onnx_model(version),
        "v.onnx.json": json.dumps({"voice": version}).encode(),
        "config.json": json.dumps({"version": version}).encode(),
        "tokenizer.json": json.dumps({"version": version}).encode(),
        "onnx/model.onnx": onnx_model(version),
        "voices/af_heart.bin": np.full((510, 256), version, "<f4").tobytes(),
        "model.safetensors": save({"w": np.full(8, version, np.float32)}),
    }


COMMITS = {OLD: files_of(1), NEW: files_of(2)}


def checksum(name, content):
    if name.endswith(".json"):
        return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
    return hashlib.sha256(content).hexdigest()


class HubWithHistory(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub, parts = self.server, self.path.partition("?")[0].split("/")
        hub.asked.append(self.path)
        is_api = parts[1] == "api"
        revision = (parts[6:] or ["main"])[0] if is_api else parts[4]
        commit = {"main": hub.main, "v1": OLD}.get(revision, revision)
        if commit not in COMMITS or hub.is_down:
            return self.reply(403 if hub.is_down else 404, b"", {"X-Error-Code": hub.error})
        files = COMMITS[commit]
        if "tree" in parts:
            listed = [
                {"type": "file", "path": name, "size": len(body), "oid": checksum(name, body)}
                for name, body in files.items()
            ]
            return self.reply(200, json.dumps(listed).encode(), {})
        if is_api:
            return self.reply(200, json.dumps({"id": "me/voices", "sha": commit}).encode(), {})
        name = "/".join(parts[5:])
        headers = {"X-Repo-Commit": commit, "ETag": f'"{checksum(name, files[name])}"'}
        return self.reply(200, files[name][::-1] if hub.garbles else files[name], headers)

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubWithHistory) as hub:
        hub.main, hub.asked, hub.is_down, hub.garbles, hub.error = OLD, [], False, False, "None"
        hub.cache = tmp_path / "hub"
        hub.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(hub.cache),
            "VAAK_CACHE_DIR": str(tmp_path / "cache"),
        }
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


def ask(hub, expression, pulling=False, **env):
    """Its value, or else its error. In a process of its own, as the library has global settings."""
    code = f"""
import contextlib, sys
from vaak.hub import Hub, refreshing
from vaak.models.backends import BACKENDS, load_backend
from vaak.settings import Settings
hub = Hub(Settings())
with refreshing() if {pulling} else contextlib.nullcontext():
    print({expression})
"""
    command, env = [sys.executable, "-c", code], os.environ | hub.env | env
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    return done.stdout.strip() or done.stderr.splitlines()[-1]


def cached(hub, name, commit=OLD):
    return hub.cache / "models--me--voices/snapshots" / commit / name


def flip_a_byte(path):
    content, facts = bytearray(path.read_bytes()), path.stat()
    content[-3] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))


def commits_of(source="me/voices"):
    """Those of the voice's files, and of the weights."""
    voice = f"[p.parent.name[0] for p in hub.files('{source}', 'v.onnx.json', 'v.onnx')]"
    return f"*{voice}, hub.folder('{source}', ['config.json', '*.safetensors']).name[0]"


def card(folder, lines):
    (folder / "my.toml").write_text(f'name = "mine"\nlicence = "Mine"\n{lines}')
    return str(folder / "my.toml")


def piper_card(folder, source='repository = "me/voices"'):
    voices = 'voices.en_female = { speaker = "v", language = "en" }'
    return card(folder, f'engine = "piper"\n{source}\n{voices}')


def test_a_warm_start_asks_nothing_and_a_pull_fetches_the_current_files(hub):
    version = "hub.version('me/voices', 'v.onnx'), hub.version('me/voices')"
    first = ask(hub, f"{commits_of()}, {version}")
    hub.main, hub.asked = NEW, []
    assert ask(hub, f"{commits_of()}, {version}") == first
    assert [path for path in hub.asked if "me/voices" in path] == []
    assert ask(hub, commits_of(), pulling=True) == "b b b"
    later = ask(hub, f"{commits_of()}, {version}", HF_HUB_OFFLINE="1")
    assert set(first.split()) & set(later.split()) == set()


def test_a_models_revision_is_the_commit_that_its_voices_weights_came_from(hub, tmp_path):
    backend = f"load_backend('{piper_card(tmp_path)}', Settings(), BACKENDS)"
    revision = f"(backend := {backend}).revision(backend.presets()[0])"
    assert ask(hub, revision) == "None"
    ask(hub, commits_of())
    hub.main = NEW
    ask(hub, "hub.file('me/voices', 'config.json'), hub.file('me/voices', 'tokenizer.json')")
    assert ask(hub, revision) == OLD
    ask(hub, commits_of(), pulling=True)
    assert ask(hub, revision) == NEW


def test_a_model_never_meets_the_config_of_another_commit(hub):
    ask(hub, "hub.file('me/voices', 'v.onnx.json')")
    hub.main = NEW
    assert ask(hub, commits_of()) == "b b b"


def test_damaged_files_are_fetched_again_at_their_own_commit(hub):
    ask(hub, commits_of())
    hub.main = NEW
    flip_a_byte(cached(hub, "v.onnx"))
    flip_a_byte(cached(hub, "model.safetensors"))
    cached(hub, "v.onnx.json").write_bytes(b"{}")
    cached(hub, "config.json").resolve().unlink()
    assert "v.onnx.json from me/voices is damaged" in ask(hub, commits_of(), HF_HUB_OFFLINE="1")
    hub.is_down = True
    assert "is damaged: its checksum is wrong. It cannot be fetched" in ask(hub, commits_of())
    hub.is_down = False
    assert ask(hub, commits_of()) == "a a b"
    hub.main = OLD
    assert ask(hub, commits_of(), pulling=True) == "a a a"
    for name in ("v.onnx", "v.onnx.json", "config.json", "model.safetensors"):
        assert cached(hub, name).read_bytes() == COMMITS[OLD][name]


def test_a_cache_that_was_copied_without_its_links_is_checked_too(hub, tmp_path):
    ask(hub, commits_of())
    shutil.copytree(hub.cache, tmp_path / "copy")
    hub.cache = tmp_path / "copy"
    os.truncate(cached(hub, "v.onnx"), 4096)
    assert ask(hub, commits_of(), HF_HUB_CACHE=str(hub.cache)) == "a a a"
    assert cached(hub, "v.onnx").read_bytes() == COMMITS[OLD]["v.onnx"]


def test_a_file_that_always_arrives_damaged_is_refused(hub):
    hub.garbles = True
    assert "A new copy is no better" in ask(hub, commits_of())


def test_pull_calls_ready_only_what_is_whole_and_current(hub, tmp_path):
    def pull(**env):
        done = vaak("pull", piper_card(tmp_path), "--voice", "en_female", env=hub.env | env)
        return done.returncode, done.stdout

    assert pull() == (0, "v is ready\n")
    os.truncate(cached(hub, "v.onnx"), 4096)
    assert pull(HF_HUB_OFFLINE="1") == (3, "")
    assert pull() == (0, "v is ready\n")
    assert cached(hub, "v.onnx").read_bytes() == COMMITS[OLD]["v.onnx"]
    hub.is_down = True
    assert pull() == (3, "")


@pytest.mark.parametrize("revision", [OLD, "v1"])
def test_a_pin_gets_its_own_files_whatever_else_is_cached(hub, revision):
    hub.main, pinned = NEW, commits_of(f"me/voices@{revision}")
    assert ask(hub, f"{commits_of()}, {pinned}", pulling=True) == "b b b a a a"
    assert ask(hub, f"{commits_of()}, {pinned}", HF_HUB_OFFLINE="1") == "b b b a a a"


def test_a_revision_that_does_not_exist_is_named(hub):
    hub.error = "RevisionNotFound"
    assert "me/voices@v9, because the repository has no such" in ask(
        hub, commits_of("me/voices@v9")
    )


@pytest.mark.parametrize(
    ("engine", "speaker", "fetched"),
    [
        ("piper", '"v"', ["v.onnx", "v.onnx.json"]),
        ("kokoro", '"af_heart"', ["af_heart.bin", "model.onnx", "tokenizer.json"]),
        ("vits", "0", ["config.json", "model.safetensors", "tokenizer.json", "v.onnx.json"]),
    ],
)
def test_each_engine_fetches_its_cards_revision(hub, tmp_path, engine, speaker, fetched):
    hub.main = NEW
    lines = f'engine = "{engine}"\nrepository = "me/voices"\nrevision = "v1"\n'
    path = card(tmp_path, f'{lines}voices.a = {{ speaker = {speaker}, language = "en" }}')
    code = f"""
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
backend = Synthesizer(Settings(vaak_model={path!r})).registry.default.backend
(voice,) = backend.presets()
backend.files.fetch(voice.speaker)
assert backend.files.are_here(voice) and backend.files.version(voice)
"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | hub.env, check=True)
    assert sorted(each.name for each in cached(hub, "").rglob("*.*")) == fetched
    assert not cached(hub, "", NEW).exists()


def test_a_revision_belongs_to_the_repository_beside_it(tmp_path):
    lines = """
        like = "svara"
        revision = "v1"
        voices.a = { speaker = "A", language = "en", adapter = "me/a", layout = "svara" }
        [voices.b]
        speaker = "B"
        language = "en"
        adapter = "me/a"
        layout = "svara"
        revision = "v2"
    """
    mine = load_card(path := card(tmp_path, lines))
    assert mine.source == "kenpath/svara-tts-v1@v1"
    assert mine.pinned(mine.codec) == "hubertsiuzdak/snac_24khz"
    assert [voice.adapter for voice in mine.presets()] == ["me/a", "me/a@v2"]
    assert load_backend(path, Settings.load(vllm_model="me/other")).card.source == "me/other"


@pytest.mark.parametrize(
    "source", ['repository = "."\nrevision = "v1"', 'repository = "me/voices"\nrevision = "../v1"']
)
def test_a_revision_that_cannot_be_honoured_is_refused(tmp_path, source):
    with pytest.raises(BadInput, match="revision: "):
        load_card(piper_card(tmp_path, source))


@pytest.mark.parametrize("name", [*files_of(1), "pytorch_model.bin"])
def test_a_users_own_file_that_is_cut_is_refused_and_kept(tmp_path, name):
    hub, path = Hub(Settings.load()), tmp_path / name
    path.parent.mkdir(exist_ok=True)
    if name in COMMITS[OLD]:
        path.write_bytes(COMMITS[OLD][name])
    else:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("archive/data.pkl", bytes(9000))
    assert hub.file(str(tmp_path), name) == path
    whole = path.read_bytes()
    cuts = [whole[:-1], whole[:-4][:4096], whole[:2], b"", bytes(len(whole))]
    for content in (*cuts, b"version https://git-lfs.github.com/spec/v1\n"):
        path.write_bytes(content)
        with pytest.raises(ModelUnavailable, match=f"{path.name} is damaged"):
            hub.file(str(tmp_path), name)
        assert path.read_bytes() == content


def test_a_users_folder_of_weights_must_have_every_shard(tmp_path):
    hub, patterns = Hub(Settings.load()), ["*.json", "*.safetensors"]
    (tmp_path / "notes.json").write_text("Not the model's.")
    (tmp_path / "model.safetensors.index.json").write_text('{"weight_map": {"w": "1.safetensors"}}')
    with pytest.raises(ModelUnavailable, match=r"lists 1\.safetensors, which is missing"):
        hub.folder(str(tmp_path), patterns)
    (tmp_path / "1.safetensors").write_bytes(COMMITS[OLD]["model.safetensors"])
    assert hub.folder(str(tmp_path), patterns) == tmp_path
