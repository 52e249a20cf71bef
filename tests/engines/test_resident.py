"""Workers, through a fake one in an environment that uv really builds."""

import asyncio
import json
import os
import signal
import socket
from contextlib import aclosing

import psutil
import pytest

from tests.support import eventually, soon
from tests.support.servers import vaak, vaak_serve
from tests.support.signals import decoded, pitch, recording, tone
from tests.support.workers import HERE, heard, utterance
from vaak import BadInput, GenerationFailed, ModelUnavailable, Speaker
from vaak.core import SAMPLE_RATE
from vaak.models.backends import load_backend
from vaak.settings import Settings

CARD = """
name = "tones"
engine = "tests.support.workers:TonesBackend"
repository = "."
licence = "CC0"
voices.low = { speaker = "low", language = "en" }
"""
WORD = SAMPLE_RATE // 4


class Tones:
    def __init__(self, folder):
        self.folder, self.card = folder, folder / "tones.toml"
        self.card.write_text(CARD)
        (folder / "weights.txt").write_text("None.")
        (folder / "diary").touch()

    async def start(self, **settings):
        self.backend = load_backend(str(self.card), Settings.load(**settings))
        self.engine = await self.backend.start(self.backend.presets()[0])
        return aclosing(self.engine)

    def say(self, text, **options):
        return asyncio.create_task(heard(self.engine, utterance(self.backend, text, **options)))

    def noted(self, event, fact):
        lines = (self.folder / "diary").read_text().split("\n")[:-1]
        return [each[fact] for each in map(json.loads, lines) if each["event"] == event]

    @property
    def pids(self):
        return self.noted("loaded", "pid")


@pytest.fixture
def tones(tmp_path):
    return Tones(tmp_path)


async def test_it_loads_once_speaks_at_our_rate_and_ends_when_it_is_closed(tones):
    async with await tones.start():
        takes = await asyncio.gather(tones.say("One two."), tones.say("One two three."))
    assert [len(each) for each in takes] == [2 * WORD, 3 * WORD]
    assert pitch(takes[0]) == pytest.approx(220, abs=3)
    (pid,) = tones.pids
    assert not psutil.pid_exists(pid)


async def test_it_streams_and_a_cancel_stops_the_job_but_not_the_worker(tones):
    async with await tones.start():
        said = utterance(tones.backend, "One ponder two.")
        async with aclosing(tones.engine.speak(said)) as pieces:
            assert len(await anext(pieces))
        await soon(lambda: tones.noted("ended", "text"))
        assert len(await tones.say("Next.")) == WORD
    assert len(tones.pids) == 1


async def test_a_client_that_stops_reading_holds_up_nobody(tones):
    async with await tones.start():
        said = utterance(tones.backend, "word " * 20)
        async with aclosing(tones.engine.speak(said)) as pieces:
            first = await anext(pieces)
            assert len(await tones.say("Next.")) == WORD
            assert len(first) + sum([len(each) async for each in pieces]) == 20 * WORD


@pytest.mark.parametrize(("word", "cause"), [("crash", "ended"), ("hang", "did nothing for 2 s")])
async def test_a_lost_worker_fails_only_the_job_that_it_held(tones, word, cause, caplog):
    async with await tones.start(vaak_stall_seconds=2):
        held = tones.say(f"ponder {word}.")
        await soon(lambda: tones.noted("job", "text"))
        waiting = tones.say("Next.")
        (tones.folder / "enough").touch()
        with pytest.raises(GenerationFailed, match=cause):
            await held
        assert len(await waiting) == WORD
    assert len(tones.pids) == 2
    assert not any(map(psutil.pid_exists, tones.pids))
    assert ("out of memory" in caplog.text) == (word == "crash")


async def test_a_job_that_ignores_its_cancel_does_not_fail_the_next(tones):
    async with await tones.start(vaak_stall_seconds=2):
        left = tones.say("hang")
        await soon(lambda: tones.noted("job", "text"))
        left.cancel()
        assert len(await tones.say("Next.")) == WORD


async def test_a_model_that_makes_steps_but_no_audio_has_not_stalled(tones):
    async with await tones.start(vaak_stall_seconds=2):
        slow = tones.say("ponder")
        await asyncio.wait([slow], timeout=3)
        (tones.folder / "enough").touch()
        assert len(await slow) == WORD


async def test_an_idle_worker_is_replaced_unasked_and_a_failure_to_do_so_is_an_outage(tones):
    async with await tones.start():
        os.kill(tones.pids[0], signal.SIGKILL)
        await soon(lambda: len(tones.pids) == 2)
        await tones.say("Ready.")
        (tones.folder / "broken").touch()
        os.kill(tones.pids[1], signal.SIGKILL)
        await soon(tones.engine.outage)
        with pytest.raises(ModelUnavailable, match="the weights are broken"):
            await tones.say("One.")
        (tones.folder / "broken").unlink()
        assert len(await tones.say("One.")) == WORD
        assert tones.engine.outage() is None


async def test_a_failure_to_load_names_its_cause(tones):
    (tones.folder / "broken").touch()
    with pytest.raises(
        ModelUnavailable, match="as it loaded: RuntimeError: the weights are broken"
    ):
        await tones.start()


async def test_it_gets_no_key_and_no_network(tones, monkeypatch, caplog):
    for name in ("VAAK_API_KEY", "HF_TOKEN", "NVIDIA_API_KEY", "ANY_NAME"):
        monkeypatch.setenv(name, "a-secret-of-the-server")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with await tones.start():
            with pytest.raises(GenerationFailed):
                await tones.say("connect", port=listener.getsockname()[1])
            await soon(lambda: "does not use the network" in caplog.text)
    given = tones.noted("loaded", "environment")[0]
    assert "a-secret-of-the-server" not in given.values()
    switches = ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "CUDA_VISIBLE_DEVICES")
    assert [given[name] for name in switches] == ["1", "1", "3"]


def test_a_text_that_the_model_has_no_room_for_is_said_whole_in_parts(tones):
    text = f"This is lengthy, {'and it goes on, ' * 10}to its end."
    with Speaker(tones.card) as speaker:
        speech = speaker.speak(text, chunk_size=300, first_chunk_size=300)
    assert " ".join(tones.noted("ended", "text")) == text
    assert [each.code for each in speech.warnings] == ["budget"]


def test_no_word_is_lost_without_a_warning_or_an_error(tones):
    with Speaker(tones.card) as speaker:
        speaker.speak("(Really) it works.")
        assert tones.noted("job", "text") == ["Really, it works."]
        assert [each.code for each in speaker.speak("Ask Søren.").warnings] == ["unreadable_text"]
        with pytest.raises(BadInput, match="only Hindi and English"):
            speaker.speak("வணக்கம் நண்பரே.", language="ta")


def test_a_reference_and_a_stored_voice_reach_the_worker_and_a_preset_has_none(tones, tmp_path):
    sample = recording(tone(2))
    with Speaker(tones.card, vaak_voice_dir=tmp_path / "voices") as speaker:
        speaker.add_voice("Asha", sample, transcript="Hum.", language="en")
        speaker.speak("One.", reference_audio=sample)
        speaker.speak("Two.")
        speaker.speak("Three.", "Asha")
    assert tones.noted("job", "has_reference") == [True, False, True]


def test_a_server_outlives_its_worker_and_a_worker_does_not_outlive_its_server(tones):
    card = tones.card
    card.write_text(CARD.replace("tests.support.workers", f"{HERE}/__init__.py"))
    with vaak_serve("--model", str(card)) as client:
        assert client.speak("crash").status_code == 500
        reply = client.speak("One two.", response_format="wav")
        assert pitch(decoded(reply.content)) == pytest.approx(220, abs=3)
        worker = psutil.Process(tones.pids[-1])
        worker.parent().kill()
        eventually(lambda: has_ended(worker))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_pull_builds_the_environment_and_listing_voices_builds_none(tones, tmp_path):
    tones.card.write_text(CARD.replace("tests.support.workers", f"{HERE}/__init__.py"))
    env = {"VAAK_CACHE_DIR": str(tmp_path / "cache")}
    listed = vaak("voices", "--model", "chatterbox,voxcpm", env=env).stdout
    assert "hi_chatterbox" in listed and "hi_female" in listed
    assert not (tmp_path / "cache" / "environments").exists()
    assert vaak("pull", str(tones.card), env=env).returncode == 0
    assert list(tmp_path.glob("cache/environments/tones-*/bin/python"))
    assert tones.pids == []
