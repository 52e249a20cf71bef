"""From written text, through the planner, to the phonemes that Kokoro is given."""

import pytest

from tests.support.planning import said, segments
from vaak.engines.phonemes.indic import word_phonemes
from vaak.engines.phonemes.kokoro import KokoroAccent
from vaak.engines.phonemes.transcription import transcribe
from vaak.text.languages import languages
from vaak.text.names import in_devanagari, is_listed, names_in
from vaak.text.words import words_in

SYMBOLS = frozenset(map(chr, range(0x2100)))


def sounds(text, voice="en_in", **options):
    """Without stress marks."""
    shown = []
    for segment in segments(text, voice, model="kokoro", **options):
        speaker, language = segment.delivery.voice.speaker, segment.delivery.voice.language
        shown.append(transcribe(KokoroAccent(speaker, language, SYMBOLS), segment.words).shown)
    return " ".join(shown).replace("ˈ", "").replace("ˌ", "")


@pytest.mark.parametrize(
    ("voice", "text"), [("hi", "आपका {} आज आएगा।"), ("ta", "உங்கள் {} இன்று வரும்.")]
)
def test_english_words_have_one_accent_on_every_indian_voice(voice, text):
    english = "credit card statement"
    assert f" {sounds(english)} " in sounds(text.format(english), voice)


def test_a_mixed_sentence_keeps_its_pauses_and_its_ends():
    accent = KokoroAccent("hf_alpha", "hi", SYMBOLS)
    said = transcribe(accent, words_in("यह card (नया) है, sir. Thank you, जी।", "hi"))
    marks = [[each for each in sentence if each in ",."] for sentence in said.sentences]
    assert marks == [[",", ",", ",", "."], [",", "."]]


def test_a_word_that_a_resolver_marks_as_hindi_has_hindis_sounds():
    def all_hindi(words, language):
        return ((index, word._replace(language="hi")) for index, word in enumerate(words))

    accent = KokoroAccent("hf_alpha", "en", SYMBOLS)
    assert transcribe(accent, words_in("kal tak", "en"), [all_hindi]).shown == "kˈʌl tˈʌk"


@pytest.mark.parametrize("voice", ["en_in", "hi", "en"])
@pytest.mark.parametrize(
    "name",
    ["Raj Kumar", "Mohd Ali", "Amit Jha", "Md. Irfan Khan", "Sk Salim", "Sunil More", "Aju Pal"],
)
def test_a_name_in_capitals_sounds_as_it_does_in_title_case(voice, name):
    assert sounds(f"Dear {name.upper()}, hello.", voice) == sounds(f"Dear {name}, hello.", voice)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Md. Ali and Mohd. Rafi met Sk. Salim.",
            "Mohammad Ali and Mohammad Rafi met Sheikh Salim.",
        ),
        ("Ask Raj Kr. Singh.", "Ask Raj Kumar Singh."),
        ("Ask SK SHARMA or MD Asha Rao.", "Ask S K Sharma or M D Asha Rao."),
        ("Pay RAJ KUMAR EMI by NEFT.", "Pay Raj Kumar E M I by NEFT."),
        ("Ask ABU TAHER or ANIL UKE.", "Ask Abu Taher or Anil Uke."),
        ("CALL AMIT AT HOME.", "CALL Amit at HOME."),
        ("The US IT sector and US GDP grew.", "The U S I T sector and U S G D P grew."),
        ("CALL US IF IT BREAKS.", "CALL US IF IT BREAKS."),
        ("See (iv), part ii and the 4ᵗʰ.", "See (four), part two and the fourth."),
        ("See (h) and (i).", "See (h) and (i)."),
        ("Henry Ⅳ read Ⅵ and ⅩⅣ.", "Henry the fourth read six and fourteen."),
        ("Pay me@okhdfcbank.", "Pay me at O K H D F C bank."),
        ("Pay me@kvbbank or me@okra.com.", "Pay me at K V B bank or me at okra dot com."),
    ],
)
def test_what_is_said(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Enter your UPI PIN.", " pɪn"),
        ("Show your PAN card.", " pɛːn "),
        ("Ask Mr Kale.", "kaːleː"),
        ("Ask Sunil More.", "moːɾeː"),
        ("Kale is green, Sunil. More is coming.", "keːl"),
        ("Sunil, More is coming.", "mɔːɾ"),
        ("Ask Phadke.", "pʰʌɖkeː"),
        ('Ask <say-as interpret-as="name">KALE</say-as> for Kale.', "kaːleː fɔːɾ keːl"),
        ('Ask <say-as interpret-as="name">John</say-as>.', "ɟɔn"),
        ("Shh, listen.", "ʃ, "),
        ("Mm-hmm.", "əm hʌm"),
        ("In th' end.", "dɪ ɛnɖ"),
    ],
)
def test_indian_english(text, expected):
    assert expected in sounds(text)


def test_an_english_word_is_not_taken_for_a_name():
    assert not [*names_in("Toothache. Banana. Pajamas. Savannah. Marinade.")]


@pytest.mark.parametrize(
    ("typed", "written"),
    [("ramprakash", "रामप्रकाश"), ("gyanchand", "ज्ञानचंद"), ("shivnarayan", "शिवनारायण")],
)
def test_a_name_that_is_not_listed_is_spelt_by_the_models(typed, written):
    assert not is_listed(typed)
    assert in_devanagari(typed) == written


@pytest.mark.parametrize(
    ("voice", "spellings"),
    [
        *[("hi", "दबाएँ दबाएं दबायें"), ("hi", "हिन्दी हिंदी"), ("hi", "गयी गई"), ("hi", "पहुँच पहुंच")],
        *[("ml", "എൻ്റെ എൻറെ എന്റെ"), ("ml", "കാൎത്തിക കാർത്തിക")],
    ],
)
def test_spellings_of_one_sound(voice, spellings):
    assert len({sounds(each, voice) for each in spellings.split()}) == 1


@pytest.mark.parametrize(("word", "ending"), [("दबाएँ", "aːe\u0303ː"), ("सेवाओं", "aːo\u0303")])
def test_a_nasal_ending_is_said(word, ending):
    assert sounds(word, "hi").endswith(ending)


@pytest.mark.parametrize("spoken", ["क्रेडिली", "/kɾeːɖɪli/"])
def test_an_address_keeps_its_dots_around_a_pronunciation(spoken):
    heard = sounds("अभी pay.kredily.in खोलें।", "hi", pronunciations={"Kredily": spoken})
    assert "ɖɔʈ kɾeːɖɪli ɖɔʈ" in heard


@pytest.mark.parametrize(
    ("code", "word", "expected"),
    [
        *[("bn", "চাঁদ", "ca\u0303d"), ("bn", "ব্যবহার", "bɛbohaːɾ"), ("bn", "দেখা", "dɛkʰaː")],
        *[("ne", "घरमा", "ɡʰʌɾmaː"), ("ne", "गरेर", "ɡʌɾeːɾʌ"), ("pa", "ਸਟੋਰ", "sʈoːɾ")],
    ],
)
def test_sounds_that_spelling_does_not_give(code, word, expected):
    assert word_phonemes(word, languages()[code].phonology).replace("ˈ", "").endswith(expected)


def test_a_languages_exceptions_replace_its_sounds():
    phonology = languages()["hi"].phonology.model_copy(update={"exceptions": ["^k(ə>ɔ)l"]})
    assert word_phonemes("कल", phonology) == "kˈɔl"


@pytest.mark.parametrize(
    "text", ["RASHI JAMA HO CHUKI HAI.", "TUM KAL OFFICE AA JANA.", "UNKO BHI BULA LO."]
)
def test_shouted_hindi_sounds_as_it_does_in_small_letters(text):
    assert sounds(text, "hi") == sounds(text.lower(), "hi")


@pytest.mark.parametrize(
    ("voice", "text", "expected"),
    [
        ("hi", "AAPKI EMI JAMA HO GAYI HAI.", "ई एम आई जमा हो"),
        ("hi", "AI SE BAAT KAR LO.", "ए आई से"),
        ("hi", "नया Bata showroom खुला है।", "बाटा"),
        ("hi", "Mujhe Bata do.", "बता"),
        ("hi", "Mere mama ne data manga hai.", "मामा ने data म"),
        ("hi", "आप Rasidon लें।", "न लें"),
        ("en", "We stock M, L, XXX.", "X X X"),
        ("en", "Size: XL.", "X L"),
        ("en", "Ask Smt Iyer.", "Shrimati Iyer"),
        ("en", "See example.com/gym/byd now.", "slash gym slash B Y D"),
    ],
)
def test_capitals_and_short_forms_are_read_by_their_place(voice, text, expected):
    assert expected in said(text, voice, model="kokoro")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Ask <say-as interpret-as="name">PAGE</say-as>.', "paːɡeː"),
        ('Ask <say-as interpret-as="name">Pole</say-as>.', "oːleː"),
        ("Ask Mr. Bane.", "baːneː"),
        ("Ask Mr. Lane or Mr. Stone.", "leːn ɔːɾ mɪsʈəɾ sʈoːn"),
        ("It is the bane of my life.", "beːn"),
        ("The kheer is ready for you.", "kʰiːɾ"),
        ("We ate rajma chawal.", "ɾaːɟmaː caːʋəl"),
        ("We like pakoda kadhi.", "kʌɽʰi"),
        ("It weighs a gram.", "ɡɾɛːm"),
        ("Write to sunil.gore@example.com.", "sʊniːl ɖɔʈ ɡoːɾeː"),
        ("Write to kale.salad@example.com.", "keːl"),
        ("The staff dance.", "sʈaːf ɖaːns"),
        ("Pass the gas, passenger.", "paːs də ɡɛːs, pɛːs"),
        ("Ask Thamizhselvi.", "ɪl"),
        ("Ask Mazhar.", "zh"),
        ("Ask Nuzhat.", "zh"),
    ],
)
def test_a_word_has_the_sounds_that_india_gives_it(text, expected):
    assert expected in sounds(text)


def test_a_glide_before_a_final_e_is_only_a_spelling():
    assert sounds("नये गये", "hi") == sounds("नए गए", "hi")
