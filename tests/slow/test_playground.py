"""Speaking, the snippets and the read-along, in real browsers."""

import json
import subprocess
import sys
import threading

import httpx
import pysubs2
import pytest

from tests.slow.browser import shows
from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging, timed_words
from tests.support.folders import kokoro_voices, piper_without_voices
from tests.support.signals import decoded, rms, tone
from vaak.errors import GenerationFailed

pytestmark = pytest.mark.slow

# Playwright is not told of Firefox's downloads, so the file is taken on its way there.
CATCH_DOWNLOAD = """() => {
  let file;
  URL.createObjectURL = (blob) => ((file = blob), "blob:caught");
  window.caught = new Promise((resolve) => {
    HTMLAnchorElement.prototype.click = async function () {
      resolve([this.download, [...new Uint8Array(await file.arrayBuffer())]]);
    };
  });
}"""
COUNT_PLAYED = """() => {
  const start = AudioBufferSourceNode.prototype.start;
  const close = AudioContext.prototype.close;
  // Playing from a word begins with closing what played before.
  AudioContext.prototype.close = function () {
    [window.playedLast, window.played] = [window.played, 0];
    return close.call(this);
  };
  AudioBufferSourceNode.prototype.start = function (when) {
    window.played += this.buffer.duration;
    start.call(this, when);
  };
}"""
PICTURE = "canvas => canvas.toDataURL()"


def downloaded(page, button):
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            page.click(button)
        return download.value.suggested_filename, download.value.path().read_bytes()
    page.evaluate(CATCH_DOWNLOAD)
    page.click(button)
    name, data = page.evaluate("window.caught")
    return name, bytes(data)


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
    blank = page.locator("#waveform").evaluate(PICTURE)
    page.click("#speak")
    assert shows(page, "#first-audio", " ms")
    assert page.locator("#waveform").evaluate(PICTURE) != blank
    go_on.set()
    assert shows(page, "#status", "Done")
    assert (engine.asked[0].voice.id, engine.asked[0].style) == ("ta_male", "happy")
    page.get_by_label("Format").select_option("flac")
    assert shows(page, "#snippet", "-o speech.flac")
    name, audio = downloaded(page, "#download")
    assert (name, audio[:4], len({each.seed for each in engine.asked})) == (
        "speech.flac",
        b"fLaC",
        1,
    )
    samples = decoded(audio)
    assert (len(samples), rms(samples)) == (0.4 * 24000, pytest.approx(rms(tone(1)), rel=0.1))


def test_the_keyboard_alone_speaks_and_stops_on_a_phone(visit):
    engine = ToneEngine(hanging)
    page, order = visit(engine), []
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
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


def test_a_key_is_asked_for_and_errors_appear_in_words(visit, tmp_path):
    page = visit(
        ToneEngine(lambda _: [tone(0.3), 0.2, GenerationFailed("x")]), vaak_api_key="hunter2"
    )
    assert shows(page, "#error", "needs an API key")
    page.fill("#key", "hunter2\u200b”")
    assert shows(page, "#error", "That API key is wrong")
    page.fill("#key", "hunter2")
    assert shows(page, "#key-status", "accepted")
    assert shows(page, "#needs-key", "Set VAAK_API_KEY")
    assert subprocess.run(["sh", "-c", page.text_content("#snippet")], cwd=tmp_path).returncode
    assert shows(page, "#spoken", "rupees")
    assert "hunter2" not in page.text_content("#snippet")
    page.click("#speak")
    assert shows(page, "#error", "broke off")
    page.fill("#text", " ")
    page.keyboard.press("Control+Enter")
    assert shows(page, "#error", "blank")


@pytest.mark.parametrize("how", ["enter", "click"])
def test_a_key_just_typed_is_used_at_once(visit, how):
    page = visit(ToneEngine(), vaak_api_key="hunter2")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.fill("#key", "hunter2")
    if how == "enter":
        page.keyboard.press("Enter")
    else:
        page.click("#speak", delay=800)
    assert shows(page, "#status", "Done")


def test_an_old_preview_or_error_never_stays(visit):
    page = visit(ToneEngine())
    page.route("**/v1/**", lambda route: route.abort())
    page.fill("#text", "Pay 5.")
    assert shows(page, "#error", "cannot be reached")
    assert page.locator("#spoken li").count() == 0
    page.unroute("**/v1/**")
    page.click("#speak")
    assert shows(page, "#spoken", "Pay five.")
    assert page.locator("#error").is_hidden()
    page.fill("#text", "[voice: nobody] Hello.")
    assert shows(page, "#error", "nobody")
    page.fill("#text", "🙂🙂")
    assert page.locator("#error").is_hidden()
    page.click("#speak")
    assert shows(page, "#status", "nothing to say")


# Playwright loses sight of a page that Firefox restores from its history.
@pytest.mark.parametrize("visit", ["chromium"], indirect=True)
def test_voices_are_fetched_again_and_back_keeps_text_and_language_together(visit):
    page = visit(ToneEngine())
    page.select_option("#language", "hi")
    page.fill("#text", "मेरा अपना वाक्य।")
    page.route("**/v1/audio/voices", lambda route: route.abort(), times=1)
    page.goto(f"{page.url}health")
    page.go_back()
    assert shows(page, "#spoken", "अपना")
    assert page.input_value("#language") == "hi"
    assert page.locator("#error").is_hidden()


def test_a_frozen_server_gets_a_notice(visit):
    go_on = threading.Event()
    page = visit(ToneEngine(lambda _: [go_on, tone(0.2)]))
    page.click("#speak")
    assert shows(page, "#notice", "slow to answer")
    go_on.set()
    assert shows(page, "#status", "Done")
    assert page.locator("#notice").is_hidden()


def test_words_light_up_play_from_a_click_and_become_subtitles(visit):
    page = visit(ToneEngine(timed_words))
    page.fill("#text", "🙂 Pay ₹40 now. Thanks.")
    page.click("#speak")
    assert shows(page, "#words [aria-current]", "₹40")
    assert shows(page, "#status", "Done")
    assert page.text_content("#words") == "🙂 Pay ₹40 now. Thanks."
    page.locator("#words span", has_text="Thanks").click()
    assert page.text_content("#words [aria-current]") == "Thanks."
    name, data = downloaded(page, "#subtitles")
    first, second = pysubs2.SSAFile.from_string(data.decode())
    assert (name, second.text, first.end) == ("speech.srt", "Thanks.", pytest.approx(2000, abs=50))


def test_the_examples_do_what_they_say(visit):
    engine = ToneEngine(lambda _: [tone(0.2)])
    page = visit(engine)
    page.fill("#text", "Hello.")
    for example in ("a pause", "a second speaker", "a spelt code"):
        page.get_by_role("button", name=example).click()
    page.click("#speak")
    assert shows(page, "#status", "Done")
    assert [each.voice.id for each in engine.asked[:2]] == ["en_female", "en_male"]
    assert "four two" in " ".join(engine.texts[1:]).replace(",", "")
    assert shows(page, "#spoken small", "A pause of 1 s · English (Indian) (Male)")
    assert float(page.text_content("#length").split()[0]) >= 1.3


def test_borrowed_voices_and_those_to_download_say_so(visit, monkeypatch, tmp_path):
    monkeypatch.setattr("vaak.hub.Hub.has", lambda *_: False)
    page = visit(ToneEngine(), vaak_model="piper,kokoro", vaak_voice_dir=kokoro_voices(tmp_path))
    assert page.locator("#language option").count() == 20
    page.select_option("#language", "pa")
    assert shows(page, "#voice-note", "borrowed from Hindi")
    assert shows(page, "#voice-note", "must be downloaded")


def test_offline_the_voice_that_stands_in_is_the_one_described(visit, monkeypatch):
    monkeypatch.setattr("vaak.hub.Hub.has", lambda _, repository, *__: "Kokoro" in repository)
    page = visit(ToneEngine(), vaak_model="piper,kokoro", hf_hub_offline=True)
    page.select_option("#language", "mr")
    page.select_option("#voice", "mr_female")
    assert shows(page, "#voice-note", "borrowed from Hindi")


def test_a_later_word_is_reached_by_scrolling_or_by_keys_while_it_plays(visit):
    page = visit(ToneEngine(timed_words))
    page.fill("#text", "Early words come here.\n\n" * 9 + "Finally.")
    page.click("#speak")
    page.wait_for_selector("#download:enabled")
    scrolled = page.locator("#words").evaluate("box => ((box.scrollTop = 9999), box.scrollTop)")
    page.wait_for_timeout(1200)
    assert page.locator("#words").evaluate("box => box.scrollTop") == scrolled > 0
    page.focus("#stop")
    for key in ("Tab", *["ArrowRight"] * 36, "Enter"):
        page.keyboard.press(key)
    assert page.text_content("#words [aria-current]") == "Finally."


def test_a_click_on_a_word_while_audio_still_comes_plays_from_that_word(visit):
    go_on = threading.Event()

    def late(utterance):
        *first, last = timed_words(utterance)
        return [*first, go_on, last]

    page = visit(ToneEngine(late))
    page.fill("#text", "One two three four five six.")
    page.click("#speak")
    assert shows(page, "#words span", "five")
    page.evaluate(COUNT_PLAYED)
    page.locator("#words span", has_text="five").click()
    go_on.set()
    assert shows(page, "#status", "Done")
    assert page.evaluate("window.playedLast") == pytest.approx(1, abs=0.02)


def test_messages_are_on_a_small_first_screen_and_open_lists_prove_no_key(visit):
    page = visit(ToneEngine(), vaak_api_key="hunter2", vaak_open_lists=True)
    page.set_viewport_size({"width": 1280, "height": 720})
    assert shows(page, "#error", "needs an API key")
    for part in ("#key", "#error", "#status"):
        assert (
            0 < page.locator(part).evaluate("e => e.getBoundingClientRect().bottom + scrollY") < 720
        )
    page.fill("#key", "wrong")
    assert shows(page, "#error", "That API key is wrong")
    assert page.text_content("#key-status") == "That API key is wrong."


def test_a_reload_keeps_the_choices_and_a_new_model_brings_its_controls(visit):
    page = visit(ToneEngine())
    page.fill("#speed", "1.5")
    page.get_by_label("Format").select_option("flac")
    page.reload()
    assert shows(page, "#snippet", "-o speech.flac")
    assert page.input_value("#speed") == "1.5"
    described = httpx.get(f"{page.url}playground/model.json").json() | {"clones": False}
    page.route("**/model.json", lambda route: route.fulfill(json=described))
    page.wait_for_selector("#cloning", state="hidden")


@pytest.fixture
def kokoro(visit, tmp_path):
    """The page and its engine. The phonemes are Kokoro's own, and the sound is a tone."""
    engine = ToneEngine(timed_words)
    return visit(engine, vaak_model="kokoro", vaak_voice_dir=kokoro_voices(tmp_path)), engine


def given(engine):
    return [each.ipa for each in engine.asked[-1].phonemes] if engine.asked else None


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_pitch_and_blends(kokoro):
    page, engine = kokoro
    page.fill("#text", "Hello.")
    assert page.locator("#pitch").is_hidden()
    page.click("#tuning summary")
    page.fill("#pitch", "2")
    page.select_option("#blend", "af_sky")
    page.fill("#share", "20")
    page.click("#speak")
    assert shows(page, "#status", "Done")
    asked = engine.asked[0]
    assert (asked.voice.speaker, asked.pitch) == ("af_heart(0.800)+af_sky(0.200)", 2)
    page.select_option("#language", "mr")
    same = page.locator("#blend [value=ta_female]")
    assert same.evaluate("option => option.disabled && option.text").endswith("the same speaker")


def test_a_word_is_corrected_heard_and_kept_by_the_keyboard_alone(kokoro, tmp_path):
    page, engine = kokoro
    page.fill("#text", "Say cat.")
    assert shows(page, "#spoken button code", "kˈæt")
    page.focus("#correct")
    press(page, "Enter", "ArrowRight", "Enter")
    assert page.input_value("#correction") == "kˈæt"
    offered = page.locator("#keys button").evaluate_all("keys => keys.map((key) => key.value)")
    assert {"eɪ", "θ"} <= set(offered)
    assert not {"A", "ʈ", "iː"} & set(offered)
    press(page, "End", "Backspace", "Backspace", "Tab", "Tab", "Tab")
    press(page, *["ArrowRight"] * offered.index("ʌ"), "Enter", "End", "Space")
    assert shows(page, "#outcome", "It will be said /kˈʌj/")
    press(page, "Tab", "Enter")
    eventually(lambda: given(engine) == ["kˈʌj"])
    press(page, "Tab", "Enter")
    assert shows(page, "#spoken button:focus", "kˈʌj")
    assert page.inner_text("#entries") == "cat = /kˈʌj/"
    page.reload()
    assert shows(page, "#snippet", '"cat": "/kˈʌj/"')
    subprocess.run(["sh", "-c", page.text_content("#snippet")], cwd=tmp_path, check=True)
    assert (engine.texts[-1], given(engine)) == ("Say cat.", ["kˈʌj"])
    page.get_by_role("button", name="Remove cat").click()
    assert shows(page, "#spoken button code", "kˈæt")


def test_the_example_changes_the_sound_and_all_of_the_editor_fits_a_phone(kokoro):
    page, engine = kokoro
    page.set_viewport_size({"width": 360, "height": 640})
    page.click("#example")
    assert shows(page, "#outcome", "It will be said /wˈɪn/")
    for part in ("#close", "#correction", "#keys", "#keep", "#copy-entry"):
        box = page.locator(part).evaluate("e => e.getBoundingClientRect().toJSON()")
        assert (0 <= box["top"] < box["bottom"] <= 640, box["right"] <= 360) == (True, True)
    entry = json.loads(f"{{{page.text_content('#entry')}}}")
    assert entry == {"pronunciations": {"Nguyen": "/wˈɪn/"}}
    page.click("#hear-old")
    assert eventually(lambda: given(engine)) != ["wˈɪn"]
    page.click("#hear-new")
    eventually(lambda: given(engine) == ["wˈɪn"])
    page.click("#clear")
    assert page.is_disabled("#keep")
    page.fill("#correction", "wЖn")
    page.click("#keep")
    assert shows(page, "#editor-error", "The voice has no phoneme 'Ж'")
    page.check("[value=spelling]")
    page.fill("#correction", "wet")
    assert shows(page, "#outcome", "wˈɛt")
    page.click("#keep")
    assert shows(page, "#entries", "Nguyen = wet")


def test_typed_phonemes_are_used_and_the_editor_says_that_their_tag_decides(kokoro):
    page, _ = kokoro
    page.fill("#text", "[Nguyen](/win/) or [Nguyen](/w'in/) of [Pune](/pu:ne/).")
    assert shows(page, "#remarks", "was read as phonemes")
    assert page.locator("#spoken code").all_text_contents()[::2] == ["win", "wˈin", "pune"]
    page.locator("#spoken button", has_text="Pune").click()
    assert shows(page, "#editor-error", "A tag in the text")


def test_a_voice_that_takes_no_phonemes_is_corrected_by_respelling(visit):
    page = visit(engine := ToneEngine(lambda _: [tone(0.2)]))
    page.fill("#text", "Hello.")
    page.click("#example")
    assert shows(page, "#outcome", "read as “win")
    assert page.locator("#keyboard").is_hidden()
    page.click("#keep")
    assert shows(page, "#spoken", "Ask for win.")
    page.click("#speak")
    assert shows(page, "#status", "Done")
    assert engine.texts[-1].endswith("Ask for win.")


def test_a_stand_in_is_named_with_its_phonemes_before_it_speaks(visit, tmp_path):
    engine, models = ToneEngine(), f"{piper_without_voices(tmp_path)},kokoro"
    page = visit(engine, vaak_model=models, vaak_voice_dir=kokoro_voices(tmp_path))
    page.select_option("#language", "ne")
    page.select_option("#voice", "ne_male")
    assert shows(page, "#voice-note", "so kokoro's speaks. It is borrowed from Hindi")
    assert page.locator("#spoken code").count() > 0
    assert (page.locator("#error").is_hidden(), engine.asked) == (True, [])


def test_subtitles_have_no_markup_and_a_title_ends_no_cue(visit):
    page = visit(ToneEngine(timed_words))
    page.fill("#text", "It is [Nguyen](/wˈɪn/)'s day. **Asha**'s too. Mr. Rao is **here**!")
    page.click("#speak")
    page.wait_for_selector("#subtitles:enabled")
    cues = pysubs2.SSAFile.from_string(downloaded(page, "#subtitles")[1].decode())
    assert [cue.text for cue in cues] == ["It is Nguyen's day.", "Asha's too.", "Mr. Rao is here!"]


def test_on_a_phone_the_keys_message_is_beside_it_and_a_long_error_is_whole(visit):
    page = visit(ToneEngine(), vaak_api_key="hunter2")
    page.set_viewport_size({"width": 360, "height": 640})
    page.fill("#key", "wrong")
    assert shows(page, "#key-status", "That API key is wrong")
    assert page.locator("#key-status").evaluate("e => e.getBoundingClientRect().bottom") < 320
    page.fill("#key", "hunter2")
    assert shows(page, "#key-status", "accepted")
    page.fill("#text", "[voice: nobody at all] Hello.")
    page.click("#speak")
    assert shows(page, "#error", "nobody")
    error, stage = (page.locator(part).bounding_box() for part in ("#error", ".stage"))
    assert 72 < error["height"] <= stage["height"]


def test_the_cause_of_a_failure_in_mid_speech_is_always_shown(visit):
    page = visit(ToneEngine(lambda _: [tone(3), 0.02, GenerationFailed("The engine broke.")]))
    for _ in range(5):
        page.click("#speak")
        assert shows(page, "#error", "broke off")
        assert "before its end" not in page.text_content("#error")
