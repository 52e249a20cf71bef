"""Several models in one server."""

import json
from functools import partial
from itertools import product

import pytest

from tests.support.fakes import ToneEngine
from tests.support.planning import said, segments
from vaak.errors import ModelUnavailable
from vaak.models.backends import BACKENDS, load_card
from vaak.models.licences import licence_warning
from vaak.models.registry import Registry
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.front_end import FrontEnd
from vaak.text.languages import languages


class Unreachable(ToneEngine):
    """Has only its English voices."""

    async def prepare(self, voice):
        if voice.language != "en":
            raise ModelUnavailable(f"Cannot fetch {voice.speaker}.")
        return voice


@pytest.fixture
def engines():
    return {"piper": ToneEngine(), "kokoro": ToneEngine()}


def speakers(engines):
    return [(name, each.voice.id) for name, engine in engines.items() for each in engine.asked]


@pytest.mark.parametrize(
    ("text", "fields", "speaker"),
    [
        ("Hello.", {"model": "tts-1"}, ("piper", "en_female")),
        ("Hello.", {"model": "Kokoro", "voice": "onyx"}, ("kokoro", "en_male")),
        ("Hello.", {"voice": "af_bella"}, ("kokoro", "af_bella")),
        ("नमस्ते।", {}, ("kokoro", "hi_female")),
        ("வணக்கம்.", {"voice": "alloy"}, ("kokoro", "ta_female")),
        ("ਸਤਿ ਸ੍ਰੀ ਅਕਾਲ।", {}, ("kokoro", "pa_female")),
        ("तुमची ऑर्डर तयार आहे.", {"voice": "onyx"}, ("kokoro", "mr_male")),
        ("तपाईंको अर्डर तयार छ।", {"voice": "onyx"}, ("piper", "ne_male")),
        ("आपका ऑर्डर तैयार है।", {"model": "kokoro"}, ("kokoro", "hi_female")),
    ],
)
def test_the_first_model_with_the_voice_speaks_unless_one_is_named(
    serve, engines, text, fields, speaker
):
    assert serve(engines, vaak_model="piper, kokoro").speak(text, **fields).status_code == 200
    assert speakers(engines) == [speaker]


def test_kokoro_has_every_one_of_svaras_ids():
    assert load_card("svara").voices.keys() <= load_card("kokoro").voices.keys()


def test_a_later_model_loads_on_first_use_and_has_its_own_slots_and_health(serve, engines):
    server = serve(engines, vaak_model="piper,kokoro")

    def health():
        return [
            (m["status"], m["streams"]["max"]) for m in server.http.get("/health").json()["models"]
        ]

    assert health() == [("ok", 8), ("not loaded", 0)]
    assert [model.id for model in server.sdk.models.list()] == ["piper", "kokoro"]
    listed = server.http.get("/v1/voices", params={"model_id": "kokoro"}).json()["voices"]
    tamil = next(voice for voice in listed if voice["id"] == "ta_male")
    assert (tamil["borrowed_from"], tamil["licence"]) == ("hi", "Apache-2.0")
    server.speak(voice="sa_male")
    engines["kokoro"].down = "it is on fire"
    assert health() == [("ok", 8), ("failed", 8)]


def test_a_voice_that_cannot_be_downloaded_has_a_stand_in_unless_strict(serve):
    engines = {"piper": Unreachable(), "kokoro": ToneEngine()}
    server = serve(engines, vaak_model="piper,kokoro")
    speak = partial(server.speak, "तपाईंको अर्डर तयार छ।", voice="ne_male")
    reply = speak()
    assert [each["code"] for each in json.loads(reply.headers["x-vaak-warnings"])] == [
        "voice_unavailable"
    ]
    assert speak(strict=True).status_code == 503
    assert speak(model="piper").status_code == 503
    assert speakers(engines) == [("kokoro", "ne_male")]


def test_a_script_that_the_voice_cannot_read_is_left_out_or_refused(serve):
    server = serve(engine := ToneEngine(), vaak_model="piper")
    mixed = "A first sentence. " * 20 + "They write 漢字 there."
    reply = server.speak(mixed, stream=False)
    assert "Chinese" in reply.headers["x-vaak-warnings"]
    assert engine.texts[-1].endswith("They write there.")
    engine.asked.clear()
    for text, fields in [
        ("漢字 5", {}),
        ("Привет", {"voice": "en_male"}),
        (mixed, {"strict": True}),
    ]:
        assert server.speak(text, **fields).json()["error"]["code"] == "unreadable_text"
    assert not engine.asked
    assert server.speak("漢", pronunciations={"漢": "Han"}).status_code == 200


def test_a_live_utterance_keeps_the_speaker_that_its_opening_suggests():
    planned = segments(
        list("OK, आपका ऑर्डर तैयार है। Thank you very much."), model="piper", voice="alloy"
    )
    assert {segment.delivery.voice.id for segment in planned} == {"hi_female"}


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("Kal subah meri behen gaon se aane wali hai", "कल सुबह मेरी बहन गांव से आने वाली है"),
        ("Aapka refund do din mein aa jayega", "आपका refund दो दिन में आ जाएगा"),
        ("Main aapki kya madad kar sakti hoon?", "मैं आपकी क्या मदद कर सकती हूँ?"),
        ("Aapki seat ki date app par nahi hai", "आपकी seat की date app पर नहीं है"),
        ("Mere reminders ko pause kardo", "मेरे reminders को pause कर दो"),
        ("Yeh code use karein aur use bhejiye", "यह code use करें और उसे भेजिए"),
        ("Naam likhiye aur ek dabaiye", "नाम लिखिए और एक दबाइए"),
        ("Agley haftey gaana bajao", "अगले हफ्ते गाना बजाओ"),
        ("Main kal bataungi, aap yaad dilayen", "मैं कल बताऊँगी, आप याद दिलाएँ"),
        ("आपका main balance कम है", "आपका main balance कम है"),
        ("The main office is closed to me.", "The main office is closed to me."),
    ],
)
def test_hindi_in_latin_letters_is_hindi_to_a_cpu_voice_and_as_typed_to_svara(typed, spoken):
    assert said(typed, "hi", model="piper") == said(typed, "hi", model="kokoro") == spoken
    assert said(typed, "hi", model="svara") == typed


def test_the_voices_that_a_business_may_not_use_are_named_with_the_free_ones():
    def warning(models):
        return licence_warning(Registry.from_settings(Settings.load(vaak_model=models), BACKENDS))

    named = warning("piper")
    assert all(each in named for each in ("hi_female", "ml_male", "VAAK_MODEL=kokoro"))
    assert "en_female" not in named
    assert warning("kokoro,piper") is warning("piper,kokoro") is None


async def test_every_default_voice_may_be_used_commercially():
    router = FrontEnd(Settings.load(vaak_model="piper,kokoro")).router
    for language in languages().values():
        ids = (None, "alloy", "onyx", f"{language.code}_female", f"{language.code}_male")
        for name, asked in product(ids, (None, language.code)):
            voice, _ = await router.route(Options(voice=name, language=asked), language.sample)
            assert voice.model == "kokoro" or voice.id in ("en_female", "en_male", "ne_male")


@pytest.mark.parametrize(
    "asked", [{"voice": "hi_IN-priyamvada-medium"}, {"voice": "hi_female", "model": "piper"}]
)
async def test_the_other_voices_speak_for_those_who_name_them(asked):
    router = FrontEnd(Settings.load(vaak_model="piper,kokoro")).router
    voice, _ = await router.route(Options(**asked), "नमस्ते")
    assert voice.speaker == "hi_IN-priyamvada-medium"


def test_they_never_stand_in_for_a_voice_that_cannot_be_downloaded():
    registry = Registry.from_settings(Settings.load(vaak_model="kokoro,piper"), BACKENDS)
    assert registry.stand_ins(registry.default.catalog.preset("hi_female")) == []
