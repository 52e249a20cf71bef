import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.signals import in_pieces
from vaak.options import Options
from vaak.text.cuts import best_cut
from vaak.text.languages import languages
from vaak.text.markup import Markup
from vaak.text.script import Script
from vaak.text.sentences import Splitter

FRAGMENTS = [
    *" \n\r.,!?।|\"')(<>[]*_#-:/&`0123456789₹%",
    *[
        "  ",
        "\n\n",
        "\r\n",
        "\n- ",
        "\n1. ",
        "\n# ",
        "\n```",
        "\n---\n",
        "\n| ",
        "- [x] ",
        "](a b)",
    ],
    *[
        "Dr.",
        "a.m.",
        "Jan.",
        "word",
        "Word",
        "I",
        "A",
        "डॉ.",
        "क्षमा",
        "रु.",
        "🙂",
        "\u200d",
        "&amp;",
    ],
    *["<b>", "<a href='x y'>", "<!--", "-->", "<script>", "</script>", "<sad>", "https://a.b/c"],
    *['](u "t t")', "OTP", "pm", "km", "1,25,000", "15/08/2026", "10:30", "th", "२"],
]
typed = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
anything = typed | st.text(max_size=60)


def run(stage, pieces):
    return [item for piece in pieces for item in stage.push(piece)] + list(stage.flush())


@settings(max_examples=600)
@given(anything, st.data(), st.booleans(), st.booleans())
def test_text_in_pieces_gives_what_it_gives_whole(text, data, live, normalize):
    def script():
        return Script("hi", Options(chunk_size=50, normalize=normalize), live=live)

    whole = run(script(), [text])
    assert run(script(), data.draw(in_pieces(text))) == whole
    assert run(script(), text) == whole


@settings(max_examples=300)
@given(anything, st.sampled_from(list(languages())))
def test_segments_fit_have_a_letter_and_no_digit(text, code):
    for segment in Script(code, Options(chunk_size=50)).whole(text):
        assert len(segment.text) <= 50
        assert regex.search(r"\p{L}", segment.text)
        assert not regex.search(r"\d", segment.text)


@settings(max_examples=300)
@given(anything, st.integers(1, 40))
def test_the_splitter_loses_no_letter(text, times):
    tidy = "".join(run(Markup(clean=False), [text * times]))
    assert "".join("".join(run(Splitter("hi"), [tidy])).split()) == "".join(tidy.split())
    assert regex.findall(r"\p{L}", tidy.lower()) == regex.findall(r"\p{L}", (text * times).lower())


def texts(text, language="en", **options):
    return [segment.text for segment in Script(language, Options(**options)).whole(text)]


def test_a_long_sentence_is_cut_at_a_clause_then_a_space_and_not_in_a_number():
    assert texts("When the rain had stopped, we walked down to the river bank", chunk_size=50) == [
        "When the rain had stopped,",
        "we walked down to the river bank",
    ]
    assert texts("They paid us a total of exactly 2,45,678 for it", chunk_size=60) == [
        "They paid us a total of exactly",
        "two lakh forty five thousand six hundred and seventy eight",
        "for it",
    ]


def test_text_without_spaces_is_cut_between_syllables():
    for syllable in ("क्षि", "ಕ್ಷ್ಮಿ", "ਪ੍ਰੀ"):
        assert all(best_cut(syllable * 30, limit) % len(syllable) == 0 for limit in range(10, 40))


def test_the_first_segment_is_short_later_ones_are_full_and_tiny_ones_join():
    fruit = [f"I would like a {name}." for name in ("mango", "guava", "melon", "lemon")]
    assert texts(" ".join(fruit)) == [fruit[0], " ".join(fruit[1:])]
    assert texts(f"Hi. {fruit[0]} Bye.") == [f"Hi. {fruit[0]} Bye."]
    assert texts(fruit[0], first_chunk_size=13) == ["I would", "like a mango."]


def test_live_text_gives_its_first_clause_without_waiting_for_more():
    script = Script("en", Options(), live=True)
    assert not list(script.push("Well, your bill is ₹1,2"))
    (segment,) = script.push("50 in all, ")
    assert segment.text == "Well, your bill is one thousand two hundred and fifty rupees in all,"
