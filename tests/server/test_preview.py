"""The preview's words, and the voice that it foresees."""

from tests.support.fakes import ToneEngine
from tests.support.folders import kokoro_voices, piper_without_voices
from tests.support.servers import SPEECH


def preview(server, text, **fields):
    return server.http.post(f"{SPEECH}/text", json={"input": text, **fields}).json()


def test_each_word_is_named_as_a_pronunciation_would_name_it(serve):
    server, text = serve(ToneEngine()), "🙂 (Pay) **Asha**'s well-known ₹1,250, now."
    words = [w for each in preview(server, text, phonemes=True)["segments"] for w in each["words"]]
    names = [word["text"] for word in words]
    assert names == ["Pay", "Asha's", "well-known", "₹1,250", "now"]
    assert words[0] == {"text": "Pay", "span": [3, 6], "phonemes": None}
    changed = preview(server, text, pronunciations=dict.fromkeys(names, "hum"))
    assert " ".join(each["text"] for each in changed["segments"]).count("hum") == len(names)


def test_it_foresees_a_stand_in_and_loads_nothing(serve, tmp_path):
    engines = {"piper": ToneEngine(), "kokoro": ToneEngine()}
    server = serve(
        engines,
        vaak_voice_dir=kokoro_voices(tmp_path),
        vaak_model=f"{piper_without_voices(tmp_path)},kokoro",
    )
    for text, voice in [("नमस्ते", "ne_male"), ("Hello. [voice: ne_male] नमस्ते", "en_female")]:
        messages = [each["message"] for each in preview(server, text, voice=voice)["warnings"]]
        assert any("ne_male cannot be downloaded, so kokoro's speaks" in e for e in messages)
    assert preview(server, "नमस्ते", voice="ne_male")["model"] == "kokoro"
    assert not server.server.service.models.named("kokoro").is_loaded
    strict = preview(server, "नमस्ते", voice="ne_male", strict=True)
    assert (strict["model"], strict["segments"][0]["text"]) == ("piper", "नमस्ते")
    assert "speech would fail" in strict["warnings"][0]["message"]
