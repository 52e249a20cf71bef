"""The engine that ARCHITECTURE.md tells a stranger to write, taken from that page as it stands."""

import json
import re

import pytest

from tests.support import ROOT
from tests.support.servers import vaak, vaak_serve
from vaak import BadInput, ModelUnavailable, Speaker

TEXT = "One two three four."
LONGER = {"word_seconds": 0.5}


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hum")
    section = (ROOT / "ARCHITECTURE.md").read_text().partition("## Adding an engine")[2]
    for language, name in (("python", "hum.py"), ("toml", "hum.toml")):
        (folder / name).write_text(re.search(rf"```{language}\n(.*?)```", section, re.S)[1])
    return folder / "hum.toml"


@pytest.fixture(scope="module")
def server(card):
    with vaak_serve("--model", f"{card},svara") as client:
        yield client


def changed(card, old, new):
    assert old in card.read_text()
    other = card.with_name("changed.toml")
    other.write_text(card.read_text().replace(old, new))
    return other


def hertz(speech):
    crossings = (speech.samples[:-1] < 0) & (speech.samples[1:] >= 0)
    return crossings.sum() / speech.duration


def test_it_obeys_its_own_keys_of_the_card_and_its_own_options(card):
    with Speaker(card) as speaker:
        low, high = speaker.speak(TEXT, "low"), speaker.speak(TEXT, "high")
        longer = speaker.speak(TEXT, engine_options=LONGER)
    assert [hertz(low), hertz(high)] == pytest.approx([220, 440], rel=0.03)
    assert [low.duration, longer.duration] == pytest.approx([1, 2], abs=0.05)


def test_an_option_is_part_of_a_sounds_name_unless_it_is_at_its_default(card):
    with Speaker(card) as speaker:
        asked = ({}, LONGER, LONGER, {"word_seconds": 0.25}, {"word_seconds": None})
        speeches = [speaker.speak(TEXT, engine_options=each) for each in asked]
    assert [each.stats.cached_segments for each in speeches] == [0, 0, 1, 1, 1]


def test_narration_speaks_again_when_an_option_or_a_key_of_the_card_changes(card, tmp_path):
    (script := tmp_path / "script.txt").write_text(TEXT)

    def takes_spoken(model, **options):
        with Speaker(model, vaak_cache_dir=tmp_path / "cache") as speaker:
            return speaker.narrate(script, tmp_path / "out.wav", **options).report["takes_spoken"]

    assert [takes_spoken(card), takes_spoken(card)] == [1, 0]
    assert takes_spoken(card, engine_options=LONGER) == 1
    assert takes_spoken(changed(card, "hertz = 220", "hertz = 230")) == 1
    assert takes_spoken(changed(card, '"low", language', '"low", octave = 2, language')) == 1


def test_the_route_takes_its_options(server):
    reply = server.speak(TEXT, engine_options=LONGER, temperature=0.5)
    assert len(reply.content) / 4 / 24000 == pytest.approx(2, abs=0.05)
    assert "x-vaak-warnings" not in reply.headers


def test_the_text_socket_takes_its_options(server):
    with server.socket("/v1/audio/speech/stream") as socket:
        socket.send(json.dumps({"type": "session.config", "engine_options": LONGER}))
        socket.send(json.dumps({"type": "input.text", "text": TEXT}))
        socket.send(json.dumps({"type": "input.done"}))
        events = (json.loads(each) for each in socket if isinstance(each, str))
        done = next(each for each in events if each["type"] in ("session.done", "error"))
    assert done["segments"][-1]["end"] == pytest.approx(2, abs=0.1)


def test_the_realtime_socket_takes_its_options(server):
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": TEXT}]}
    response = {"input": [item], "audio": {"output": {"engine_options": LONGER}}}
    letters = 0
    with server.socket("/v1/realtime") as socket:
        socket.send(json.dumps({"type": "response.create", "response": response}))
        while (event := json.loads(socket.recv(30)))["type"] != "response.done":
            letters += len(event["delta"]) if event["type"] == "response.output_audio.delta" else 0
    assert letters * 3 / 4 / 2 / 24000 == pytest.approx(2, abs=0.1)


def test_the_command_takes_its_options_and_never_writes_over_its_file(card, tmp_path):
    say = "say", TEXT, "--model", card, "--engine-option", "word_seconds=0.5", "-o"
    assert "2.0 seconds" in vaak(*say, tmp_path / "a.wav").stdout
    assert "is an input" in vaak(*say, card.with_name("hum.py"), "--format", "wav").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"word_seconds": 9}, "word_seconds: Input should be less than or equal to 1"),
        ({"word_seconds": "long"}, "word_seconds: Input should be a valid number"),
        ({"word_seconds": [1]}, "word_seconds: give a number, a string, true or false"),
        ({"word_second": 1}, "no model here takes 'word_second'. They take word_seconds, temp"),
    ],
)
def test_a_wrong_option_is_refused_by_name(server, options, cause):
    reply = server.speak(TEXT, engine_options=options)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]["message"]
    assert reply.json()["error"]["param"] == f"engine_options.{next(iter(options))}"


def test_an_option_of_another_model_is_ignored_with_a_warning(server):
    reply = server.speak(TEXT, engine_options={"top_k": 3})
    assert "hum has no option top_k" in reply.headers["x-vaak-warnings"]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("hertz = 220", "hertz = 5", "hertz: Input should be greater"),
        ("hertz = 220", "herz = 220", "herz: there is no such key"),
        ("octave = 1", "octave = 9", "voices.high.octave: Input should be less"),
        ("hum.py", "gone.py", "engine: there is no file"),
        ("HumBackend", "HumCard", "engine: hum.py has no Backend named HumCard"),
        ("hum.py:HumBackend", "hum", "engine: choose snac_lm, .*my_engine.py:MyBackend"),
    ],
)
def test_a_wrong_card_is_refused_by_key(card, right, wrong, cause):
    with pytest.raises(BadInput, match=cause):
        Speaker(changed(card, right, wrong))


def test_an_engine_may_be_an_installed_module(card, monkeypatch):
    installed = changed(card, "hum.py", "hum")
    with pytest.raises(ModelUnavailable, match="needs hum, which is not installed"):
        Speaker(installed)
    monkeypatch.syspath_prepend(card.parent)
    with Speaker(installed) as speaker:
        assert speaker.speak(TEXT).duration == pytest.approx(1, abs=0.05)


def test_no_shared_layer_names_an_engine():
    names = re.compile(
        r"svara|orpheus|kokoro|piper|snac|vits|vllm|layout|(?<![a-z])frame|adapter", re.I
    )
    source = ROOT / "app" / "vaak"
    files = [source / each for each in ("core.py", "cards.py", "options.py")]
    files += [source / "engines" / each for each in ("backend.py", "engine.py")]
    for folder in ("models", "synthesis", "voices", "engines/blocking"):
        files += (source / folder).rglob("*.py")
    lines = (f"{path.name}: {line}" for path in files for line in path.read_text().splitlines())
    # A telephone's frames are not an engine's.
    assert [line for line in lines if names.search(line) and "frame_ms" not in line] == []
