"""What is said, for what is written. The expected wording is model-labelled."""

import unicodedata
from functools import partial
from pathlib import Path

import pytest

from tests.support.planning import said, segments, sentences
from vaak.errors import BadInput
from vaak.text.languages import find_language, language_of_script, languages
from vaak.text.lexicon import read_dictionary
from vaak.text.reading import numerals


@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("hi", "घंटी बजी।बच्चे दौड़े॥ छुट्टी हुई।", 3),
        ("hi", "गाड़ी आ गई | सब चढ़ जाओ||", 2),
        ("hi", "क्या हुआ?कुछ नहीं।", 2),
        ("hi", "प्रो. आर. के. वर्मा ने रु. 90 लौटाए।", 1),
        ("en", "डॉ. वर्मा आए हैं।", 1),
        ("bn", "ডা. বসু এসেছেন। বসুন।", 2),
        ("ta", "திருமதி. எஸ். லதா வந்தார். அமருங்கள்.", 2),
        ("te", "డా. కె. రావు వచ్చారు.", 1),
        ("kn", "ಡಾ. ಎಸ್. ರಾವ್ ಬಂದರು.", 1),
        ("ml", "ഡോ. പി. നായർ വന്നു.", 1),
        ("gu", "ડૉ. એમ. શાહ આવ્યા.", 1),
        ("pa", "ਡਾ. ਕੇ. ਸਿੰਘ ਆਏ। ਬੈਠੋ।", 2),
        ("mr", "सौ. जोशी आल्या. बसा.", 2),
        ("en", "Mrs. J. K. Nair of the U.S. office pays 3.5 percent, e.g. monthly.", 1),
        ("en", "We close at 9 p.m. on Friday. We open on 2 Feb. Come early.", 3),
        ("en", '"Run!" she said. "Why?" Nobody knew... or cared.', 3),
        ("en", "It was the 21st. So did I. The answer is no. Take No. 4 instead.", 4),
        ("en", "See example.com today.Then call.", 2),
        ("en", "A line that was\nwrapped by an\r\neditor.", 1),
        ("en", "No stop here\n\nNor here", 2),
        ("en", "# Title\nBody text\n- one\n- two\n  wrapped\n1. three", 5),
    ],
)
def test_sentences(language, text, count):
    assert len(sentences(text, language)) == count


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("3,40,000", "three lakh forty thousand"),
        ("340,000", "three lakh forty thousand"),
        ("1,2,3", "one, two, three"),
        ("12,00,00,00,000", "one thousand two hundred crore"),
        ("-2.05", "minus two point zero five"),
        ("5-10%", "five to ten percent"),
        ("25000-30000", "twenty five thousand to thirty thousand"),
        ("22nd and 40th", "twenty second and fortieth"),
        ("1 km, 2kg, 30°C", "one kilometre, two kilograms, thirty degrees Celsius"),
        ("₹1", "one rupee"),
        ("Rs.60.5", "sixty rupees fifty paise"),
        ("INR 0.75", "seventy five paise"),
        ("Rs 500/-", "five hundred rupees"),
        ("800/-", "eight hundred rupees"),
        ("₹2.5 crore", "two point five crore rupees"),
        ("₹10-20", "ten to twenty rupees"),
        ("$3.01", "three dollars one cent"),
        ("02/03/1998", "second March nineteen ninety eight"),
        ("12/25/2026", "twenty fifth December twenty twenty six"),
        ("2026-01-26", "twenty sixth January twenty twenty six"),
        ("Jan 5, 2005", "fifth January two thousand and five"),
        ("in 1905, the 1990s", "in nineteen oh five, the nineteen nineties"),
        ("1250 people", "one thousand two hundred and fifty people"),
        ("7:05 pm", "seven oh five PM"),
        ("9am-5:30pm", "nine AM to five thirty PM"),
        ("98765 43210", "nine eight seven six five, four three two one zero"),
        ("+44 20 7946 0000", "plus four four, two zero, seven nine four six, zero zero zero zero"),
        ("Your OTP is 4821", "Your O T P is four eight two one"),
        ("4821 is your code", "four eight two one is your code"),
        ("Use the code to get 500 points", "Use the code to get five hundred points"),
        ("room 007", "room zero zero seven"),
        ("v1.2.3", "v one point two point three"),
        ("COVID-19", "COVID-nineteen"),
    ],
)
def test_english_numbers(text, spoken):
    assert said(text) == spoken


@pytest.mark.parametrize(
    ("language", "text", "spoken"),
    [
        ("hi", "₹३,५०,०००.२५", "तीन लाख पचास हज़ार रुपये पच्चीस पैसे"),
        ("hi", "रु. 5 लाख", "पाँच लाख रुपये"),
        ("hi", "26/01/1950", "छब्बीस जनवरी उन्नीस सौ पचास"),
        ("hi", "5वीं, 2रा, 3rd", "पाँचवीं, दूसरा, तीसरा"),
        ("hi", "9:00 बजे", "नौ बजे"),
        ("hi", "ओटीपी 5120 है", "ओटीपी पाँच एक दो शून्य है"),
        ("hi", "आपका refund आज process होगा", "आपका refund आज process होगा"),
        ("hne", "₹12", "बारह रुपिया"),
        ("bn", "২য়, ১০%", "দ্বিতীয়, দশ শতাংশ"),
        ("ta", "5ஆம்", "ஐந்தாம்"),
        ("kn", "110", "ನೂರ ಹತ್ತು"),
        ("kn", "5%", "ಶೇಕಡಾ ಐದು"),
        ("mr", "2000", "दोन हजार"),
    ],
)
def test_indian_numbers(language, text, spoken):
    assert said(text, language) == unicodedata.normalize("NFC", spoken)


@pytest.mark.parametrize("code", languages())
def test_every_language_reads_every_kind_in_its_own_script(code):
    kinds = "1,25,000 ; -3.5 ; 5-9 ; 12% ; 4th ; 8 km ; ₹7.50 ; $2 ; 15/08/1947 ; 10:30 pm ; 0471"
    say = partial(said, language=code, model="svara,kokoro")  # Svara lacks Odia.
    spoken = say(kinds)
    assert not any(c.isdigit() or c in "%₹$/:-{}|\u200c\u200d" for c in spoken)
    script = languages()[code].script.upper()
    assert all(unicodedata.name(c).startswith(script) for c in spoken if c.isalpha())
    assert say("४०") == say("৪০") == say("௪௦") == say("40")
    assert not any(map(str.isdigit, say(languages()[code].sample)))
    assert len(listening := languages()[code].listening) >= 3
    assert all(unicodedata.name(c).startswith(script) for c in "".join(listening) if c.isalpha())


@pytest.mark.lengthy
@pytest.mark.parametrize("code", [c for c, each in languages().items() if each.numbers == c])
def test_no_two_numbers_under_a_lakh_read_the_same(code):
    language = languages()[code]
    assert len({numerals.cardinal(n, language) for n in range(100_000)}) == 100_000


def test_languages_without_a_library_borrow_words_unchanged():
    borrowers = {c: each for c, each in languages().items() if each.numbers != c}
    assert {c: (each.numbers, each.respell) for c, each in borrowers.items()} == dict.fromkeys(
        ["bh", "hne", "mag"], ("hi", languages()["hi"].respell)
    )
    assert len(languages()) == 20


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("**Bold**, _soft_, `code` and ~~old~~ snake_case", "Bold, soft, code and old snake_case"),
        ('A [link](https://x.io/a_(b) "Hi. There") and ![a cat](c.png).', "A link and a cat."),
        (
            "Go to https://x.io/a?b=1. Or <https://x.io>, or www.x.io now",
            "Go to X dot I O. Or X dot I O, or W W W dot X dot I O now",
        ),
        ("<p class='a. b'>Tea &amp; to<b>as</b>t&nbsp;here</p>", "Tea and toast here"),
        ("One<!-- no. --> two<script>x = 1;</script><br>three", "One two three"),
        ("If a <b then c> d, or a < b", "If a <b then c> d, or a less than b"),
        ("Dear <name>, hello", "Dear name, hello"),
        ("Good👍🏽work 🇮🇳 👨‍👩‍👧 1️⃣", "Good work one"),
        ("Ze\u200bro\x00 wi\u00addth\u202e", "Zero width"),
        ("```python\nprint it\n```\n> quoted\n> words\n\n***", "print it quoted words"),
        ("| Item | Cost |\n|---|---|\n| Tea | ₹5 |", "Item, Cost, Item: Tea, Cost: five rupees,"),
        ("| | A | B |\n|-|-|-|\n| x | | **y** |\n\n| p | q |", "A, B, x, B: y, p, q,"),
        ("𝐁𝐨𝐥𝐝 ﬁsh １２", "Bold fish twelve"),
        ("#\u00a0Title\n-\u00a0\x1b[32mgreen\x1b[0m", "Title. green"),
        ("He paid\n40. Then he left.", "He paid forty. Then he left."),
    ],
)
def test_markup_is_not_read_and_no_word_is_lost(text, spoken):
    assert said(text) == spoken


def test_unicode_forms_read_the_same_and_needed_joiners_stay():
    assert said("\u095bरा 5", "hi") == said("ज\u093cरा 5", "hi")
    assert said("அவன் சொன்னான்", "ta") == said(unicodedata.normalize("NFD", "அவன் சொன்னான்"), "ta")
    assert said("അവന്\u200d", "ml") == "അവൻ"
    assert said("वार्\u200dया क\u200dम", "mr") == "वार्\u200dया कम"


@pytest.mark.parametrize(
    ("text", "options", "styles"),
    [
        ("We won the match. We sang all night. <happy>", {}, ["happy", "happy"]),
        ("<HAPPY> We won the match. We sang all night.", {}, ["happy", "happy"]),
        ("We won the match! <happy> Then it rained. <sad>", {}, ["happy", "sad"]),
        ("<happy>We won the match!</happy> Then it rained.", {"style": "sad"}, ["happy", "sad"]),
        ("We won the match. <neutral> Then it rained.", {"style": " Sad"}, ["sad", None]),
        ("# We won the match <happy>", {}, ["happy"]),
        ("We won the match.", {"instructions": "Not sad: speak cheerfully."}, ["happy"]),
        ("We won the match.", {"instructions": "Speak like a pirate."}, [None]),
        ("We won the match. <angry>", {"normalize": False}, ["anger"]),
    ],
)
def test_a_style_reaches_every_segment_that_it_covers(text, options, styles):
    found = segments(text, **options)
    assert [segment.delivery.style for segment in found] == styles
    assert not any(set(segment.text) & set("<>#") for segment in found)


def test_an_unknown_style_is_refused_with_the_choices():
    with pytest.raises(BadInput, match="happy"):
        said("Hello.", style="pirate")


def test_sounds_reach_only_a_model_that_makes_them():
    assert said("Well <laugh> fine.", model="orpheus") == "Well <laugh> fine."
    assert said("Well <laugh> fine.") == "Well fine."


def test_pronunciations_replace_whole_words_first():
    table = {"US": "United States", "vaak": "vaahk", "4G": "four gee", "New Delhi": "Nai Dilli"}
    text = "Vaak, not vaaks, tells us of US 4G in new delhi."
    spoken = "vaahk, not vaaks, tells us of United States four gee in Nai Dilli."
    assert said(text, pronunciations=table) == spoken
    assert said("राम और रामू", "hi", pronunciations={"राम": "श्याम"}) == "श्याम और रामू"


@pytest.mark.parametrize("text", ["Open Yahoo! Mail now.", list("Open Yahoo! Mail now.")])
def test_a_dictionary_phrase_may_hold_a_sentence_mark(text):
    assert sentences(text, pronunciations={"Yahoo! Mail": "yahoo mail"}) == ["Open yahoo mail now."]


def test_a_request_overrides_the_dictionary_file(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeff# Ours\r\nSQL = sequel\r\n\r\nGIF=jif\r\n".encode())
    dictionary = read_dictionary(path)
    assert (
        said("SQL and GIF", dictionary=dictionary, pronunciations={"GIF": "gif"})
        == "sequel and gif"
    )
    assert said("A GIF", dictionary=dictionary) == "A jif"
    path.write_text("SQL = sequel\nGIF jif")
    with pytest.raises(BadInput, match="line 2"):
        read_dictionary(path)


def test_normalize_false_keeps_the_text_as_typed():
    assert said("Pay **Rs. 40** <b>now</b> 🙂", normalize=False) == "Pay **Rs. 40** <b>now</b> 🙂"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("hi-IN", "hi"),
        ("hin", "hi"),
        ("bho", "bh"),
        (" Tamil ", "ta"),
        ("Bangla", "bn"),
        ("en_US", "en"),
    ],
)
def test_languages_by_tag_or_name(name, code):
    assert find_language(name).code == code


def test_a_script_suggests_a_language():
    for code in ("hi", "bn", "as", "pa", "gu", "ta", "te", "kn", "ml", "or"):
        assert language_of_script(languages()[code].sample).code == code
    assert (
        language_of_script("The word जल means water, and it appears in many place names.") is None
    )
    with pytest.raises(BadInput, match="'klingon' is not known"):
        find_language("klingon")


def readings():
    lines = Path(__file__).with_name("readings.tsv").read_text().splitlines()
    return [line.replace("⏎", "\n").split("\t") for line in lines if not line.startswith("#")]


@pytest.mark.parametrize(("language", "text", "spoken"), readings())
def test_each_kind_of_token_keeps_its_meaning(language, text, spoken):
    assert "\n".join(sentences(text, language)) == unicodedata.normalize("NFC", spoken)
