"""References and stored voices, in real browsers."""

import httpx
import pytest

from tests.slow.browser import shows
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, spoken
from tests.support.signals import recording, tone

pytestmark = pytest.mark.slow


@pytest.fixture
def engine():
    return ToneEngine(lambda _: [tone(0.1)])


@pytest.fixture
def page(visit, engine):
    page = visit(engine)
    page.click("#cloning summary")
    return page


def choose(page, name, data=None):
    file = {"name": name, "mimeType": "audio/wav", "buffer": data or recording(tone(2))}
    page.set_input_files("#upload", file)


def speak(page, engine):
    page.click("#speak")
    assert shows(page, "#status", "Done")
    return engine.asked[-1].voice


def test_a_recording_is_cloned_and_its_transcript_goes_with_it(page, engine):
    page.click("#record")
    page.wait_for_timeout(3500)
    page.click("#record")
    assert shows(page, "#reference", "your recording")
    page.fill("#transcript", "Old words.")
    assert speak(page, engine).reference.transcript == "Old words."
    page.click("#forget")
    choose(page, "<b>a.wav")
    assert shows(page, "#reference", "<b>a.wav")
    assert shows(page, "#needs-reference", "base64")
    reference = speak(page, engine).reference
    assert (len(reference.samples), reference.transcript) == (48000, None)


def test_a_double_click_makes_one_recording_which_a_file_ends(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.dblclick("#record")
    assert shows(page, "#record", "Stop recording")
    choose(page, f"{'long' * 40}.wav")
    assert shows(page, "#reference", "longlong")
    assert page.text_content("#record") == "Record"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(("size", "cause"), [(100, "fake.mp3"), (11 << 20, "10 MiB")])
def test_a_refused_file_leaves_the_good_one_in_use(page, engine, size, cause):
    choose(page, "good.wav")
    assert shows(page, "#reference", "good.wav")
    page.fill("#transcript", "A hum.")
    choose(page, "fake.mp3", b"a" * size)
    assert shows(page, "#reference-error", cause)
    assert "reference_audio" not in page.text_content("#reference-error")
    assert speak(page, engine).reference.transcript == "A hum."


def test_a_voice_is_saved_used_after_a_reload_and_deleted(visit):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 4)))
    page = visit(source)
    page.click("#cloning summary")
    choose(page, "a.wav")
    page.fill("#transcript", "A hum.")
    page.fill("#name", "Asha")
    page.dblclick("#save")
    assert shows(page, "#reference", "Saved as Asha")
    assert page.locator("#reference-error").is_hidden()
    page.reload()
    assert shows(page, "#spoken", "rupees")
    page.click("#speak")
    assert shows(page, "#status", "Done")
    assert "A hum." in source.texts[-1]
    assert float(page.text_content("#length").split()[0]) > 0
    page.click("#cloning summary")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#delete")
    assert shows(page, "#reference", "Deleted Asha")
    assert "Asha" not in page.text_content("#voice")


def test_a_denied_microphone_is_said_in_words(page):
    denial = "() => Promise.reject(new DOMException('', 'NotAllowedError'))"
    page.evaluate(f"void (navigator.mediaDevices.getUserMedia = {denial})")
    page.click("#record")
    assert shows(page, "#reference-error", "not allowed to use it")
    assert page.text_content("#record") == "Record"


def test_a_server_that_can_no_longer_clone_gives_the_voices_back(page, engine):
    choose(page, "good.wav")
    assert shows(page, "#reference", "good.wav")
    described = httpx.get(f"{page.url}playground/model.json").json() | {"clones": False}
    page.route("**/model.json", lambda route: route.fulfill(json=described))
    assert shows(page, "#voice-note", "your recording is not used")
    page.select_option("#voice", "en_male")
    assert speak(page, engine).id == "en_male"


@pytest.mark.parametrize("how", ["menu", "speak"])
def test_a_voice_that_was_deleted_elsewhere_leaves_the_menu(page, how):
    choose(page, "a.wav")
    page.fill("#transcript", "A hum.")
    page.fill("#name", "Asha")
    page.click("#save")
    assert shows(page, "#reference", "Saved as Asha")
    httpx.delete(f"{page.url}v1/audio/voices/{page.input_value('#voice')}").raise_for_status()
    if how == "menu":
        page.focus("#voice")
    else:
        page.click("#speak")
    assert shows(page, "#voice-note", "Asha is no longer on the server")
    assert "Asha" not in page.text_content("#voice")
