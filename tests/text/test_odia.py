"""Odia, from its names and spellings to its sounds. The expected values are model-labelled."""

import pytest

from tests.support.planning import left_out, planned, said, segments, sentences
from vaak.books.pdf.tesseract import model_of
from vaak.engines.phonemes.indic import word_phonemes
from vaak.errors import BadInput
from vaak.text.languages import find_language, languages
from vaak.text.spelling import canonical

ODIA = languages()["or"]
TEXT = "ଘର ଭଡ଼ା ₹40 ଅଟେ।"


@pytest.mark.parametrize("name", ["or", "od", "ori", "ory", "or-IN", "od-IN", "Oriya", "ଓଡ଼ିଆ"])
def test_its_names(name):
    assert find_language(name) is ODIA


def test_tesseract_has_a_model_for_it():
    assert model_of(ODIA) == "ori"


@pytest.mark.parametrize("model", ["kokoro", "svara,kokoro", "piper,kokoro"])
def test_its_script_chooses_kokoros_voice(model):
    (segment,) = segments(TEXT, model=model, voice="onyx")
    voice = segment.delivery.voice
    assert (voice.id, voice.model, voice.borrowed_from) == ("or_male", "kokoro", "hi")
    assert segment.text == "ଘର ଭଡ଼ା ଚାଳିଶ ଟଙ୍କା ଅଟେ।"


def test_a_voice_that_lacks_it_is_replaced_with_a_warning_or_refused():
    (segment,), report = planned(TEXT, "hi", model="svara,kokoro")
    assert segment.delivery.voice.id == "or_female"
    assert [each.code for each in report.warnings] == ["voice_changed"]
    with pytest.raises(BadInput, match="hi_female does not speak Odia"):
        planned(TEXT, "hi", model="svara,kokoro", strict=True)
    with pytest.raises(BadInput, match="svara has no voice 'or_female'"):
        planned(TEXT, "or", model="svara")


@pytest.mark.parametrize("model", ["svara", "piper"])
def test_a_model_that_lacks_it_says_so(model):
    for voice in (None, "alloy", "en_female"):
        _, report = planned(TEXT, model=model, voice=voice)
        assert [each.message for each in report.warnings] == [
            f"{model} has no Odia voice, so en_female speaks."
        ]
        with pytest.raises(BadInput, match="no Odia voice, and the request is strict"):
            planned("ନମସ୍କାର ୫", model=model, voice=voice, strict=True)
        with pytest.raises(BadInput, match=f"language: {model} has no Odia voice"):
            planned(TEXT, "od-IN", model=model, is_asked=True, voice=voice)


def test_a_tag_or_another_language_with_no_voice_is_still_spoken():
    for text, language in [
        (f'<speak><lang xml:lang="or">{TEXT}</lang></speak>', None),
        ("Hi", "ta"),
    ]:
        _, report = planned(text, language, model="veena", is_asked=True, voice=None)
        assert [each.code for each in report.warnings] == ["voice_unavailable"]


@pytest.mark.parametrize("model", ["chatterbox", "veena"])
@pytest.mark.parametrize(
    ("written", "spoken"), [("ନମସ୍କାର ୫", "Namaskaara Paancha"), ("வணக்கம் 5", "Vanakkam Aintu")]
)
def test_numbers_are_romanised_with_the_words_around_them(model, written, spoken):
    (segment,), report = planned(written, model=model, voice=None)
    assert segment.text.rstrip(".।") == spoken
    assert [each.code for each in report.warnings] == ["voice_unavailable"]


@pytest.mark.parametrize("mark", ["।", " |", " ୷", "୷"])
def test_what_is_typed_for_a_danda(mark):
    text = f"ଡା. ଏସ୍. କେ. ଦାସ ଆସିଲେ{mark} ବସନ୍ତୁ{mark}"
    assert sentences(text, "or", model="kokoro") == ["ଡାକ୍ତର ଏସ୍. କେ. ଦାସ ଆସିଲେ।", "ବସନ୍ତୁ।"]
    assert left_out(text, "or", model="kokoro") == []


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("୦, ୧୯, ୨୦, ୭୦", "ଶୂନ, ଉଣେଇଶ, କୋଡ଼ିଏ, ସତୁରି"),
        ("୧୦୦ରୁ ୧,୧୦୦ ଜଣ", "ଶହେରୁ ଏକ ହଜାର ଏକ ଶହ ଜଣ"),
        ("₹2,05,00,000", "ଦୁଇ କୋଟି ପାଞ୍ଚ ଲକ୍ଷ ଟଙ୍କା"),
        ("ଟ.୨୫୦.୫୦ କଟିଲା", "ଦୁଇ ଶହ ପଚାଶ ଟଙ୍କା ପଚାଶ ପଇସା କଟିଲା"),
        ("₹5 ଲକ୍ଷରୁ ଅଧିକ", "ପାଞ୍ଚ ଲକ୍ଷ ଟଙ୍କାରୁ ଅଧିକ"),
        ("ଆପଣଙ୍କ ଓଟିପି ହେଉଛି ୪୮୨୯", "ଆପଣଙ୍କ ଓଟିପି ହେଉଛି ଚାରି ଆଠ ଦୁଇ ନଅ"),
        ("୧୫/୦୮/୧୯୪୭ରେ", "ପନ୍ଦର ଅଗଷ୍ଟ ଉଣେଇଶ ଶହ ସତଚାଳିଶରେ"),
        ("ସକାଳ ୧୦ଃ୩୦ରେ", "ସକାଳ ଦଶଟା ତିରିଶ ମିନିଟ୍\u200cରେ"),
        ("ଦିନ ୧ଟାରେ", "ଦିନ ଗୋଟାଏରେ"),
        ("୧ଟି, 5 ଟି, ୯୦୧ଟି", "ଗୋଟିଏ, ପାଞ୍ଚଟି, ନଅ ଶହ ଏକଟି"),
        ("୨ୟ, ୬ଠ, ୧୦ମରୁ, ୧୨ଶ, 75 ତମ", "ଦ୍ୱିତୀୟ, ଷଷ୍ଠ, ଦଶମରୁ, ଦ୍ୱାଦଶ, ପଞ୍ଚସ୍ତରିତମ"),
        ("୫ଶହ, ୫ମାସ", "ପାଞ୍ଚ ଶହ, ପାଞ୍ଚ ମାସ"),
        ("ସ˚ପର୍କରେ ମ˚ଜୁର ଏବ˚", "ସଂପର୍କରେ ମଂଜୁର ଏବଂ"),
        ("୩୦˚ ଏବ˚ ୪୦˚C", "ତିରିଶ ଡିଗ୍ରୀ ଏବଂ ଚାଳିଶ ଡିଗ୍ରୀ ସେଲସିୟସ୍"),
        ("ତା୧୫।୦୮।୨୦୨୬ରିଖ", "ତାରିଖ ପନ୍ଦର ଅଗଷ୍ଟ ଦୁଇ ହଜାର ଛବିଶ ତାରିଖ"),
        ("୧୫।୮।୧୯୪୭ରେ", "ପନ୍ଦର ଅଗଷ୍ଟ ଉଣେଇଶ ଶହ ସତଚାଳିଶରେ"),
        ("ଟ ୧,୨୦୦/-", "ଏକ ହଜାର ଦୁଇ ଶହ ଟଙ୍କା"),
        ("ଟିକଟ ୫", "ଟିକଟ ପାଞ୍ଚ"),
        ("୧ଠ ଲକ୍ଷ", "ଦଶ ଲକ୍ଷ"),
        ("୧୦-୧୫ ଦିନ", "ଦଶରୁ ପନ୍ଦର ଦିନ"),
        ("୫ କି.ମି. ଦୂର", "ପାଞ୍ଚ କିଲୋମିଟର୍ ଦୂର"),
        ("୭୦% ରୁ ଅଧିକ", "ସତୁରି ପ୍ରତିଶତରୁ ଅଧିକ"),
    ],
)
def test_readings(written, spoken):
    assert said(written, "or", model="kokoro").removesuffix("।") == spoken


@pytest.mark.parametrize(
    ("spellings", "sounds"),
    [
        ("ଘର", "ɡʰɔɾɔ"),
        ("ଜଳ", "ɟɔlɔ"),  # Kokoro has no symbol for the retroflex l.
        ("ଋତୁ", "ɾutu"),
        ("ଜ୍ଞାନ", "ɡjaːnɔ"),
        ("ଶିକ୍ଷା", "sikʰjaː"),
        ("ଲକ୍ଷ୍ମୀ", "lɔkʰmi"),
        ("ଏବଂ", "ebɔŋ"),
        ("ଅଂଶ", "ɔ\u0303sɔ"),
        ("ଦୁଃଖ", "dukːʰɔ"),
        ("ମାମଲା ମାମଲାଃ", "maːmɔlaː"),
        ("ଓ\u0b5cିଶା ଓ\u0b21\u0b3cିଶା ଓଡିଶା", "oɽisaː"),
        ("ପ\u0b5dି ପ\u0b22\u0b3cି ପଢି", "pɔɽʰi"),
        ("ଡିସେମ୍ବର ଡ଼ିସେମ୍ୱର", "ɖisembɔɾɔ"),
        ("ସମୟ ସମଯ଼", "sɔmɔjɔ"),
        ("ମଧ୍ୟ ମଧ୍ଯ", "mɔdʰjɔ"),
        ("କାର୍ଯ୍ୟ କାର୍ଯ୍ଯ", "kaːɾɟjɔ"),
        ("ସ୍ୱାମୀ ସ୍ବାମୀ ସ୍ଵାମୀ", "swaːmi"),
        ("ପୂର୍ବ", "puɾbɔ"),
        ("ୱାର୍ଡ ଓ୍ବାର୍ଡ ଓ୍ୱାର୍ଡ", "waːɾɖɔ"),
        ("ଆଜି ଅାଜି", "aːɟi"),
        ("ରନ୍ରେ ରନ୍\u200cରେ ରନ୍\u200dରେ", "ɾɔnɾe"),
    ],
)
def test_sounds(spellings, sounds):
    heard = {word_phonemes(canonical(each), ODIA.phonology) for each in spellings.split()}
    assert {each.replace("ˈ", "") for each in heard} == {sounds}
