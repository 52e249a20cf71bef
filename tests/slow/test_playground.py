import subprocess
import sys
import threading

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.signals import decoded, recording, rms, tone
from vaak.errors import GenerationFailed

pytestmark = pytest.mark.slow

FLAGS = [
    *["--disable-background-networking", "--disable-component-update", "--disable-quic"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
]


@pytest.fixture
def visit(program, serve):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        page, problems = playwright.chromium.launch(executable_path=path, args=FLAGS).new_page(), []
        page.on("pageerror", lambda error: problems.append(error))

        def visit(engine, **settings):
            server = serve(engine, **settings)
            own = (server.url, "blob:")
            page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
            page.goto(server.url)
            page.wait_for_selector("#spoken li, #error:visible")
            return page

        yield visit
        assert not problems


def shows(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()
    return True


def test_it_speaks_as_it_streams_and_downloads_the_same_audio(visit):
    go_on = threading.Event()
    engine = ToneEngine(lambda _: [tone(0.3), go_on, tone(0.3)])
    page = visit(engine)
    assert page.locator("#language option").count() == 19
    page.select_option("#language", label="தமிழ் · Tamil")
    assert shows(page, "#spoken", "ரூபாய்")
    page.select_option("#voice", "ta_male")
    page.select_option("#style", "happy")
    page.fill("#speed", "1.5")
    blank = page.locator("#waveform").screenshot()
    page.click("#speak")
    assert shows(page, "#first-audio", " ms")
    assert page.locator("#waveform").screenshot() != blank
    go_on.set()
    assert shows(page, "#status", "Done")
    assert (engine.asked[0].voice.id, engine.asked[0].style) == ("ta_male", "happy")
    with page.expect_download() as download:
        page.click("#download")
    samples = decoded(download.value.path().read_bytes())
    assert (len(samples), rms(samples)) == (0.4 * 24000, pytest.approx(rms(tone(1)), rel=0.1))


def test_the_keyboard_alone_speaks_and_stops_on_a_phone(visit):
    engine = ToneEngine(hanging)
    page, order = visit(engine), []
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for _ in range(6):
        page.keyboard.press("Tab")
        order.append(page.evaluate("document.activeElement.id"))
    assert order == ["language", "voice", "style", "speed", "text", "speak"]
    page.keyboard.press("Enter")
    assert shows(page, "#status", "Speaking")
    page.keyboard.press("Escape")
    assert shows(page, "#status", "Stopped")
    eventually(lambda: engine.active == 0)


def test_user_text_stays_text_in_the_page_and_in_both_snippets(visit, tmp_path):
    engine = ToneEngine()
    page = visit(engine)
    page.fill("#text", """It's "$(touch owned)" \\ &lt;img src=x onerror=alert()&gt; <img src=x>""")
    assert shows(page, "#spoken", "<img src")
    assert page.locator("main img").count() == 0
    for kind, runner in (("curl", "sh"), ("python", sys.executable)):
        page.check(f"[value={kind}]")
        subprocess.run([runner, "-c", page.text_content("#snippet")], cwd=tmp_path, check=True)
    assert engine.texts[0] == engine.texts[1]
    assert '"$(touch owned)"' in engine.texts[0]
    assert [path.name for path in tmp_path.iterdir()] == ["speech.mp3"]


def test_a_key_is_asked_for_and_errors_appear_in_words(visit):
    page = visit(
        ToneEngine(lambda _: [tone(0.3), 0.2, GenerationFailed("x")]), vaak_api_key="hunter2"
    )
    assert shows(page, "#error", "needs an API key")
    page.fill("#key", "hunter2")
    page.keyboard.press("Tab")
    assert shows(page, "#spoken", "rupees")
    assert "hunter2" not in page.text_content("#snippet")
    page.click("#speak")
    assert shows(page, "#error", "broke off")
    page.fill("#text", " ")
    page.keyboard.press("Control+Enter")
    assert shows(page, "#error", "blank")


def test_it_clones_from_an_upload_and_from_the_microphone(visit):
    engine = ToneEngine(lambda _: [tone(0.1)])
    page = visit(engine)
    page.click("#cloning summary")
    page.set_input_files(
        "#upload", {"name": "<b>a.wav", "mimeType": "audio/wav", "buffer": recording(tone(2))}
    )
    assert shows(page, "#reference", "<b>a.wav")
    page.click("#speak")
    assert shows(page, "#status", "Done")
    assert len(engine.asked[0].voice.reference.samples) == 48000
    page.click("#record")
    page.wait_for_timeout(3500)
    page.click("#record")
    assert shows(page, "#reference", "your recording")
    page.click("#speak")
    assert shows(page, "#status", "Done")
    assert len(engine.asked[-1].voice.reference.samples) not in (0, 48000)
