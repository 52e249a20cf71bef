"""Indian languages that are typed in Latin letters, through the planner."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.planning import planned, said
from vaak.files import asset
from vaak.text.latin.sentences import guessed_spellings
from vaak.text.latin.spellings import FITTED, spellings


def spoken(text, language="hi"):
    return said(text, language, model="kokoro")


@pytest.mark.parametrize(
    ("language", "typed", "expected"),
    [
        ("hi", "Dukaan das baje band hogi", "दुकान दस बजे बंद होगी"),
        ("mr", "Tumcha parcel udya yeil", "तुमचा parcel उद्या येईल"),
        ("bn", "Apnar order kal pouchabe", "আপনার order কাল"),
        ("gu", "Tamaro order kale aavshe", "તમારો order કાલે આવશે"),
        ("pa", "Tuhada order ajj aa javega", "ਤੁਹਾਡਾ order ਅੱਜ ਆ ਜਾਵੇਗਾ"),
        ("ta", "Unga bill naalaikku due aagum", "உங்க bill நாளைக்கு due ஆகும்"),
        ("te", "Mee order repu vastundi", "మీ order రేపు వస్తుంది"),
        ("kn", "Nimma order naale baruttade", "ನಿಮ್ಮ order ನಾಳೆ ಬರುತ್ತದೆ"),
        ("ml", "Ningalude order naale varum", "നിങ്ങളുടെ order നാളെ വരും"),
        ("mai", "Hamar naam ki", "नाम"),
    ],
)
def test_a_language_is_put_in_its_own_script_and_its_english_is_not(language, typed, expected):
    assert expected in spoken(typed, language)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Byaaj dar badh gayi", "ब्याज दर"),
        ("Andhere se dar lagta hai", "डर"),
        ("Deri ke liye khed hai", "खेद"),
        ("2 din mai aa jayega", "दिन में"),
        ("Kal mai bazaar gaya tha", "कल मैं"),
        ("Bank ne mana kar diya", "मना"),
        ("Is number par bhejo", "इस number पर"),
        ("Aap hume likh sakte hain", "हमें"),
        ("Call to karo", "Call तो"),
        ("Dukaan main road par hai", "main road"),
        ("Mera Oppo kho gaya", "Oppo"),
        ("ChatGPT se Toothache ka ilaaj poocho", "ChatGPT से Toothache का"),
        ("Dengue se bacho", "डेंगू"),
        ("Mujhe mere@abc.com par likho", "मुझे mere "),
        ("Sorry to bother you, aapka bill due hai", "Sorry to bother you, आपका bill due है"),
        ("YE OFFER SIRF AAJ KE LIYE HAI", "ये OFFER सिर्फ आज के लिए है"),
        ("KRIPYA KAL 10 BAJE BHUGTAN KAREIN", "कृपया कल दस बजे भुगतान करें"),
        ("aApKa kAaM hO gAyA", "आपका काम हो गया"),
        ("Ye BAHUT sasta hai AUR accha bhi", "बहुत सस्ता है और"),
    ],
)
def test_a_word_is_read_by_its_neighbours(typed, expected):
    assert expected in spoken(typed)


@pytest.mark.parametrize("language", FITTED)
@pytest.mark.parametrize(
    "text", ["Use size xl or xxl.", "Do come to the main hall.", "Unpack it and dedupe the rows."]
)
def test_english_stays_as_it_is_with_no_warning(language, text):
    segments, report = planned(text, language, model="kokoro")
    assert ([each.text for each in segments], report.warnings) == ([text], [])


@pytest.mark.parametrize("language", FITTED)
def test_an_english_sentence_with_indian_names_has_english_numbers(language):
    assert "forty rupees to" in spoken("Send ₹40 to Venkatesh Kulkarni.", language)


def test_given_phonemes_are_neither_respelt_nor_evidence():
    assert spoken("Do say [[ ˈnəhiː ]] to me.") == "Do say nahi to me."


def test_only_a_guess_at_another_language_than_hindi_has_a_warning():
    def codes(text, language):
        return [each.code for each in planned(text, language, model="kokoro")[1].warnings]

    assert codes("Naan nalla irukken. Neenga eppadi?", "ta") == ["romanised_text"]
    assert codes("Main theek hoon.", "hi") == []
    assert codes("Amit Banerjee কাল আসবেন। Sourav Ghosh বলছেন।", "bn") == []
    assert codes("আমি Sourav Kumar Ghosh বলছি।", "bn") == []


@pytest.mark.parametrize(
    "text", ["Agar aap chahein, to order cancel kar do.", "SUNO BHAI, USE BOL DO. Do din mein aao."]
)
def test_live_text_is_respelt_as_whole_text_is(text):
    assert spoken(list(text)) == spoken(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Aapka order kal tak pahunch jayega.", "hi"),
        ("Ungalukku enna venum sollunga.", "ta"),
        ("Ningal evide aanu ippo?", "ml"),
        ("Run kubectl and grep the stderr logs.", None),
        ("Use size xl or xxl.", None),
    ],
)
def test_an_english_voice_finds_the_language(text, language):
    code, found = guessed_spellings(text)
    assert (code if found else None) == language


def test_a_word_that_is_only_borrowed_has_no_spelling():
    assert spellings("station", "hi") == ()


def test_only_the_language_in_use_is_loaded():
    program = """
import sys
from tests.support.planning import said
opened = set()
sys.addaudithook(lambda event, details: event == "open" and opened.add(str(details[0])))
said("Naan nalla irukken", "ta", model="kokoro")
print(*sorted({path.split("/")[-1][:2] for path in opened if path.endswith(".xz")}))
"""
    ran = subprocess.run(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    assert ran.stdout.split() == ["en", "ta"]


def test_the_weights_are_small_and_have_their_licence():
    assert sum(path.stat().st_size for path in asset("latin").iterdir()) < 11_500_000
    assert "CC BY-SA 4.0" in asset("latin", "LICENSE").read_text("utf-8")
