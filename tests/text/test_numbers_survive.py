"""No digit or amount is lost, or run together with another."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.planning import said
from vaak.text.reading.wording import wording

FRAMES = [
    "{}",
    "₹{}",
    "Rs. {}",
    "${}",
    "{} km",
    "{}%",
    "**{}**",
    "({})",
    "#{}",
    "OTP {}",
    "{}[1]",
    "<b>{}</b>",
    "₹{} lakh",
    "{}/-",
    "~{}",
    "< {}",
]
GAPS = [" and ", "; ", " और ", ". Then ", "\n- ", " or so, ", " & "]
amounts = st.tuples(
    st.sampled_from(FRAMES), st.integers(1, 99_999_999), st.booleans(), st.sampled_from(GAPS)
)


@pytest.mark.parametrize("code", ["en", "hi", "mr", "bn"])
@settings(max_examples=150)
@given(st.lists(amounts, min_size=1, max_size=4))
def test_every_number_is_said_whole_and_in_order(code, parts):
    text = "".join(f.format(f"{n:,}" if commas else n) + gap for f, n, commas, gap in parts)
    if code != "hi":  # A sentence whose words are Hindi goes to a Hindi voice.
        text = text.replace("और", "and")
    rest, words = said(f"So {text}", code, is_asked=True, chunk_size=1000), wording(code)
    for _, number, *_ in parts:
        readings = [words.number(number), words.digits(str(number)), words.year(number)]
        found = [each for each in readings if each in rest]
        assert found, (text, number)
        first = min(found, key=lambda each: (rest.index(each), -len(each)))
        rest = rest.partition(first)[2]


@pytest.mark.parametrize("between", ["**", "[", "]", "`", "~~", "<b>", "</i>", "[1]", "_ _", "🙂"])
def test_markup_between_two_numbers_never_makes_them_one(between):
    assert "thousand" not in said(f"Take 12{between}34 now")


def test_a_unit_that_cldr_renamed_is_still_said():
    assert said("It has 400 ppm.") == "It has four hundred parts per million."
