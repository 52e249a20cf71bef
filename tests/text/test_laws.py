import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.fragments import FRAGMENTS
from tests.support.planning import planned, segments, texts
from tests.support.signals import in_pieces
from vaak.errors import BadInput
from vaak.text.languages import languages
from vaak.text.mapped import MappedText
from vaak.text.scripts import INDIAN, LATIN, outside
from vaak.text.splitting.cuts import best_cut
from vaak.text.words import between_spaces

typed = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
anything = typed | st.text(max_size=60)
# Other scripts are left out or refused, which test_routing.py covers.
UNREADABLE = outside(INDIAN | LATIN)
readable = anything.map(lambda text: UNREADABLE.sub("", text))


@settings(max_examples=400)
@given(anything, st.data(), st.booleans())
def test_text_in_pieces_gives_what_it_gives_whole(text, data, normalize):
    def outcome(pieces):
        try:
            found, report = planned(pieces, "hi", chunk_size=50, normalize=normalize)
        except BadInput as refusal:
            return refusal.code
        return found, report.left_out

    whole = outcome([text])
    assert outcome(list(data.draw(in_pieces(text)))) == whole
    assert outcome(list(text)) == whole


@settings(max_examples=300)
@given(readable, st.sampled_from(list(languages())))
def test_segments_fit_have_a_letter_and_no_digit(text, code):
    for spoken in texts(text, code, chunk_size=50, model="svara,kokoro"):
        assert len(spoken) <= 50
        assert regex.search(r"\p{L}|^$", spoken)
        assert not regex.search(r"\d", spoken)


@settings(max_examples=200)
@given(
    readable.filter(lambda text: not regex.search("<sad|pause|<break|<sub|say-as", text)),
    st.integers(1, 40),
)
def test_no_letter_is_lost_between_sentences(text, times):
    def letters(of):
        return regex.findall(r"\p{L}", of.lower())

    assert letters("".join(texts(text * times, "hi", normalize=False))) == letters(text * times)


@settings(max_examples=300)
@given(readable)
def test_spans_lie_in_the_text_and_in_order(text):
    spans = [
        word.span for segment in segments(text, "hi") for word in between_spaces(segment.words)
    ]
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert [span.start for span in spans] == sorted(span.start for span in spans)


@pytest.mark.parametrize("live", [False, True])
def test_spans_survive_markup_pronunciations_and_numbers(live):
    text = "# Bill\r\nPay **₹4,005** by [SQL](https://a.b/c) &amp; relax."
    found = segments(list(text) if live else text, pronunciations={"SQL": "sequel"})
    words = [
        (w.text, text[slice(*w.span)]) for segment in found for w in between_spaces(segment.words)
    ]
    assert words == [
        ("Bill.", "Bill"),
        ("Pay", "Pay"),
        *[(word, "₹4,005") for word in ["four", "thousand", "and", "five", "rupees"]],
        ("by", "by"),
        ("sequel", "SQL"),
        ("and", "&amp;"),
        ("relax.", "relax."),
    ]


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
        assert all(
            best_cut(MappedText.as_written(syllable * 30), limit) % len(syllable) == 0
            for limit in range(10, 40)
        )


def test_the_first_segment_is_short_later_ones_are_full_and_tiny_ones_join():
    fruit = [f"I would like a {name}." for name in ("mango", "guava", "melon", "lemon")]
    assert texts(" ".join(fruit)) == [fruit[0], " ".join(fruit[1:])]
    assert texts(f"Hi. {fruit[0]} Bye.") == [f"Hi. {fruit[0]} Bye."]
    assert texts(fruit[0], first_chunk_size=13) == ["I would", "like a mango."]


def test_live_text_gives_its_first_clause_alone():
    assert texts(["Well, your bill is ₹1,2", "50 in all, ", "and it is due."]) == [
        "Well, your bill is one thousand two hundred and fifty rupees in all,",
        "and it is due.",
    ]
