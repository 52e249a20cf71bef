"""The phonemes that the CPU voices get, by the real espeak-ng."""

import pytest

from vaak.core import GivenPhonemes
from vaak.engines.phonemes.espeak import Alphabet
from vaak.engines.phonemes.kokoro import KokoroAccent
from vaak.engines.phonemes.piper import PiperAccent
from vaak.engines.phonemes.transcription import transcribe
from vaak.text.mapped import MappedText
from vaak.text.words import words_of

SYMBOLS = frozenset(map(chr, range(0x2100))) - set("ʘɭ")
AMERICAN, INDIAN = KokoroAccent("af_heart", "en", SYMBOLS), KokoroAccent("hf_alpha", "en", SYMBOLS)
PIPER = PiperAccent(Alphabet("en-us"), SYMBOLS)


def transcribed(text, accent=AMERICAN, *given):
    given = [GivenPhonemes(*each) for each in given]
    return transcribe(accent, words_of(MappedText.as_written(text), accent.language, given))


def sounds(text, accent=AMERICAN, *given):
    return transcribed(text, accent, *given).shown


@pytest.mark.parametrize(
    ("accent", "ipa", "expected"),
    [
        (AMERICAN, "təˈmeɪ.toʊ", "ðə təmˈAtO ɪz"),
        (PIPER, "təˈmAtO", "ðə təmˈeɪtoʊ ɪz"),
        (PIPER, "ˈt͡ʃen̪ːaɪ", "ðə tʃˈenaɪ ɪz"),
        (AMERICAN, "ˈoːɳəm", "ðɪ ˈOnəm ɪz"),
        (INDIAN, "ˈkeːɾəɭ", "də kˈeːɾəl ɪz"),
    ],
)
def test_given_phonemes_take_the_words_place_in_the_voices_alphabet(accent, ipa, expected):
    assert sounds("The word is here.", accent, (4, 8, ipa)).startswith(expected)


@pytest.mark.parametrize("accent", [AMERICAN, INDIAN, PIPER])
def test_what_is_shown_can_be_given_back(accent):
    shown = sounds("a better churchyard around Thane", accent)
    assert sounds("x", accent, (0, 1, shown)) == shown


@pytest.mark.parametrize("text", ["I like my house.", "I like my Dhruv house."])
def test_a_voice_with_one_id_for_a_diphthong_keeps_it_beside_a_name(text):
    alphabet = Alphabet("en-us", vowel_clusters=frozenset({("a", "ɪ"), ("a", "ʊ")}))
    accent = PiperAccent(alphabet, SYMBOLS | {"aɪ", "aʊ"})
    for given in ([], [GivenPhonemes(2, 6, "lˈaɪk")]):
        (sentence,) = transcribed(text, accent, *given).sentences
        assert [each for each in sentence if "a" in each] == ["aɪ", "aɪ", "aɪ", "aʊ"]


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("The apple fell.", (4, 9, "pˈɛɹ"), "ðə pˈɛɹ fˈɛl."),
        ("It is of the cat.", (9, 12, "ðˈiː"), "ʌv ðˈiː kˈæt."),
        ("I met a vuzvuzg: twice.", (8, 15, "kˈæt"), "ɐ kˈæt: twˈaɪs."),
        ("Say _ now.", (4, 5, "kˈæt"), "kˈæt nˈaʊ."),
        ("Ask K. Sharma.", (0, 3, "ˈæsk"), "kˈeɪ ʃ"),
        ("He paid ten. Sharma left.", (0, 2, "hiː"), "tˈɛn. ʃ"),
    ],
)
def test_given_phonemes_are_kept_however_espeak_reads_their_word(text, given, expected):
    assert expected in sounds(text, PIPER, given)


def test_a_symbol_that_the_voice_lacks_is_named():
    (remark,) = transcribed("Hi.", AMERICAN, (0, 2, "hʘaɪ")).remarks
    assert "'ʘ' (U+0298)" in remark.cause
    assert remark.code == "unknown_phonemes"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dhruv came.", "dɹˈʊv"),
        ("Ask Jyoti's friend.", "ʤjˈOtiz"),
        ("Thank you, Chaitanya ji.", "ʤˈi."),
        ("Link your Aadhaar.", "ɑdˈɑɹ"),
        ("It is in Thane.", "tˈɑnA"),
        ("Ask Bhuvanesh.", "bʊ"),
        ("Hello श्रीनिवास.", "ʃɹinɪvˈɑs"),
        ("The ram left. Overdraft fees apply.", "ɹˈæm lˈɛft. ˈOvəɹdɹˌæft"),
        ("Please close your account.", "klˈOz"),
        ("We are close to home.", "klˈOs"),
        ("She read it yesterday.", "ɹˈɛd"),
        ("Please read it.", "ɹˈid"),
        ("Your card is now live.", "lˈIv"),
        ("It is made of lead.", "lˈɛd"),
        ("I need to wind it.", "wˈInd"),
        ("He wound up there.", "wˈWnd"),
        ("Send your resume.", "ɹˈɛzəmA"),
        ("Look around.", "k əɹˈWnd"),
        ("CALL US IF IT BREAKS A LEG.", "ˌʌs ɪf ɪt bɹˈAks ə lˈɛɡ"),
        ("Thanks (really) a lot—bye.", "θˈæŋks, ɹˈiəli, ə lˈɑt, bˈI."),
    ],
)
def test_english(text, expected):
    assert expected in sounds(text)


def test_indian_english_has_its_own_sounds():
    assert sounds("The water today.", INDIAN) == "də ʋˈɔːʈəɾ ʈəɖˈeː."


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        *[("bn", "করতে", "koɾte"), ("bn", "ছিল", "cʰilo"), ("bn", "ষোল", "ʃolo")],
        *[("bn", "ব্যাংক", "bɛŋk"), ("bn", "তৈরি", "toiɾi"), ("pa", "ਘਰ", "kʌɾ")],
        *[("pa", "ਸ਼ਹਿਰ", "ʃɛːɾ"), ("ml", "ലോകം", "loːɡʌm"), ("ne", "उनले", "ʊnleː")],
        *[("ne", "छैन", "cʰʌɪnʌ"), ("ta", "நான்கு", "naːnɡʊ"), ("hi", "मुंबई", "mʊmbəi")],
    ],
)
def test_the_indian_languages(language, word, expected):
    said = sounds(word, KokoroAccent("hf_alpha", language, SYMBOLS))
    assert said.replace("ˈ", "").replace("ˌ", "") == expected


def test_an_indian_language_on_an_english_voice_is_guessed_with_a_warning():
    said = transcribed("Tame kem cho?", KokoroAccent("hf_alpha", "en", SYMBOLS))
    assert (said.shown, [each.code for each in said.remarks]) == (
        "tˈʌmeː kˈeːm cʰˈoː?",
        ["romanised_text"],
    )
    assert not transcribed("Unpack the zipfile and dedupe its rows.").remarks
