"""Browsers that reach nothing but the loopback address, and have a made-up microphone."""

CHROMIUM_FLAGS = [
    *["--disable-background-networking", "--disable-component-update", "--disable-quic"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "toolkit.telemetry.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.autoplay.default": 0,
    "media.cubeb.force_mock_context": True,  # With no sound card, its audio clock stands still.
}


def launch(playwright, name, program):
    if name == "firefox":
        # This channel drives an ordinary Firefox, through WebDriver BiDi.
        return playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=program("firefox-esr", "firefox"),
            firefox_user_prefs=FIREFOX_PREFERENCES,
        )
    path = program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


def shows(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()
    return True
