"""Other vendors' real clients, with every address that they take pointed at our own server."""

import json
import shutil

import pytest
import trustme

from tests.slow.test_clients import CLIENTS, output
from tests.support import CACHE, ROOT, eventually
from tests.support.fakes import ToneEngine, timed_words

pytestmark = pytest.mark.slow

VENDORS = ["sarvam", "elevenlabs", "cartesia"]
NODE_SDKS = [
    "sarvamai@1.1.10",
    "@elevenlabs/elevenlabs-js@2.77.0",
    "@cartesia/cartesia-js@4.2.0",
    "ws@8.23.4",
]
TEXT = "Your bill is due this month. Shall I take the payment now?"
# Half a second a word, and a pause between the sentences.
STARTS = pytest.approx([n / 2 + 0.3 * (n > 5) for n in range(12)], abs=0.03)
SECONDS = pytest.approx(6.3, abs=0.03)


@pytest.fixture
def engine():
    """Slow enough to be interrupted."""
    return ToneEngine(lambda utterance: [e for t in timed_words(utterance) for e in (t, 0.1)])


@pytest.fixture
def sdks(environment):
    return environment(
        "vendors", "elevenlabs~=2.85.0", "sarvamai==0.1.39", "cartesia[websockets]~=4.2.0"
    )


def test_the_three_sdks(serve, engine, sdks):
    server = serve(engine, vaak_api_key="key")
    result = json.loads(output(sdks, CLIENTS / "vendor_sdks.py", server.url, TEXT))
    assert list(result["seconds"].values()) == [SECONDS] * 10
    assert list(result["starts"].values()) == [STARTS] * 4
    server.http.headers["authorization"] = "Bearer key"
    assert result["errors"] == {"sarvam": 403, "elevenlabs": 401, "cartesia": 401}
    assert (
        server.metric('vaak_requests_total{outcome="cancelled",route="/tts/websocket#speech"}') == 1
    )


@pytest.fixture
def node_script(program):
    """Ask for it before `over_tls`, after which npm would trust only the test's own authority."""
    (folder := CACHE / "clients" / "vendors-node").mkdir(parents=True, exist_ok=True)
    flags = ("--no-audit", "--ignore-scripts", "--prefer-offline", "--save-exact")
    output(program("npm"), "install", *flags, "--prefix", folder, *NODE_SDKS)
    return shutil.copy(CLIENTS / "vendor_sdks.cjs", folder)


@pytest.fixture
def over_tls(serve, engine, tmp_path, monkeypatch):
    """Starts a server that Python and Node trust, and gives its address."""
    authority, files = trustme.CA(), {name: tmp_path / name for name in ("ca", "server")}
    authority.cert_pem.write_to_path(files["ca"])
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(files["server"])
    for name in ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"):
        monkeypatch.setenv(name, str(files["ca"]))
    server = serve(
        engine, vaak_tls_cert=files["server"], vaak_tls_key=files["server"], vaak_api_key="key"
    )
    return server.url.replace("http", "https")


@pytest.mark.parametrize(
    ("vendor", "audios", "timings", "errors"),
    [
        ("sarvam", 3, 0, {"http": 403}),
        ("elevenlabs", 6, 2, {"http": 401, "socket": 1008}),
        ("cartesia", 4, 3, {"http": 401}),
    ],
)
def test_a_javascript_sdk(node_script, over_tls, program, vendor, audios, timings, errors):
    """Over TLS, because Cartesia's socket always uses it."""
    result = json.loads(output(program("node"), node_script, vendor, over_tls, TEXT))
    assert list(result["seconds"].values()) == [SECONDS] * audios
    assert list(result["starts"].values()) == [STARTS] * timings
    assert result["errors"] == errors


def test_elevenlabs_socket_over_tls_keeps_an_amount_whole(over_tls, engine, sdks):
    result = json.loads(output(sdks, CLIENTS / "vendor_sdks.py", over_tls, TEXT))
    assert engine.texts == ["one thousand two hundred and fifty rupees fifty paise by five thirty"]
    assert result["seconds"] == {"socket": 6}


def pipecat_in(environment, tmp_path):
    # Not every index has its pinned sentence splitter, or its resampler, which is not needed.
    (loosened := tmp_path / "overrides.txt").write_text(
        'sentencex>=1\npipecat-resampler; sys_platform == "never"'
    )
    wanted = f"pipecat-ai[websocket,{','.join(VENDORS)}]~=1.19.0"
    return environment("pipecat", wanted, "--override", loosened)


@pytest.mark.parametrize("vendor", VENDORS)
@pytest.mark.parametrize("framework", ["livekit", "pipecat"])
def test_a_frameworks_own_plugin(serve, engine, environment, tmp_path, framework, vendor):
    if framework == "livekit":
        python = environment("livekit", *(f"livekit-plugins-{each}~=1.8.9" for each in VENDORS))
    else:
        python = pipecat_in(environment, tmp_path)
    server = serve(engine, vaak_api_key="key")
    result = json.loads(
        output(python, CLIENTS / f"vendor_{framework}.py", vendor, server.url, TEXT)
    )
    assert (result["rates"], result["seconds"]) == ([8000], [SECONDS] * len(result["seconds"]))
    if vendor != "sarvam":  # Its protocol has no word times.
        assert [word for word, _ in result["words"]] == TEXT.split()
        assert [start for _, start in result["words"]] == STARTS
    assert set(engine.texts) == {"Your bill is due this month.", "Shall I take the payment now?"}
    eventually(lambda: engine.active == 0)


@pytest.mark.parametrize("vendor", ["elevenlabs", "cartesia", "vaak"])
def test_pipecat_keeps_its_word_times_after_a_link(
    serve, engine, environment, tmp_path, monkeypatch, vendor
):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "integrations"))
    link = "(https://shop.example/help/pay/by/card)"
    text = f"Your [new bill]{link} is **due** [today]{link}. Shall I take the payment now?"
    server = serve(engine, vaak_api_key="key")
    python = pipecat_in(environment, tmp_path)
    result = json.loads(output(python, CLIENTS / "vendor_pipecat.py", vendor, server.url, text))
    assert [word for word, _ in result["words"]] == text.split()
    assert [start for _, start in result["words"]] == STARTS


@pytest.mark.parametrize(
    ("vendor", "spoken"),
    [
        ("sarvam", ["one Zeta.", "one two.", "one two."]),
        ("elevenlabs", ["one Zeta.", "one two.", "three two."]),
        ("cartesia", ["one Zeta.", "Acme two.", "Acme two."]),
    ],
)
def test_an_sdks_dictionary_calls(serve, sdks, vendor, spoken):
    server = serve(engine := ToneEngine(), vaak_api_key="key", vaak_cache_mb=0)
    output(sdks, CLIENTS / "vendor_dictionaries.py", vendor, server.url, "key")
    assert engine.texts == spoken


def test_a_dictionary_on_elevenlabs_socket(serve, engine, environment):
    python = environment("livekit", *(f"livekit-plugins-{each}~=1.8.9" for each in VENDORS))
    server = serve(engine, vaak_api_key="key")
    server.http.headers["authorization"] = "Bearer key"
    for spoken in ("one", "two"):
        server.http.put("/v1/audio/dictionaries/ours", content=f"Acme = {spoken}")
    output(python, CLIENTS / "livekit_dictionary.py", server.url, "key", "ours")
    assert engine.texts == ["one Zeta."]
