"""The characters that the scanner hands on. A ⏎ stands for the end of a sentence."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.fragments import FRAGMENTS
from vaak.text.mapped import MappedText
from vaak.text.markup.events import Boundary
from vaak.text.markup.front_matter import is_front_matter
from vaak.text.markup.scanner import MarkupScanner

LONG_LINE = "We had walked for most of the morning when the old guide"


def scanned(text, size, clean=True):
    scanner, events = MarkupScanner({}, lambda *_: None, clean=clean), []
    written = MappedText.as_written(text)
    for start in range(0, len(text), size):
        events += scanner.push(written[start : start + size])
    shown = (
        "⏎" if isinstance(each, Boundary) else getattr(each, "text", each)
        for each in events + scanner.flush()
    )
    return "".join(each if isinstance(each, str) else repr(each) for each in shown)


def assert_gives(text, expected):
    for size in (len(text), 1):
        assert scanned(text, size).replace(" ⏎", "⏎").strip("⏎ ") == expected


@pytest.mark.parametrize(
    "lines",
    [
        "Amount: ₹4,599\nDue date: 5 Jan\nLate fee: ₹590",
        "राशि: ₹4,599\nअंतिम तिथि: 5 जनवरी\nविलंब शुल्क: ₹590",
        "தொகை: ₹4,599\nகடைசி தேதி: நாளை",
        "status: on\nmode: quiet\nOrder No.: 12\nFee:₹5\nName : Asha",
        f"{LONG_LINE} came\nAmount due: ₹5",
        "Here is your bill\nCustomer name: Asha",
    ],
)
def test_a_line_with_a_label_begins_a_sentence(lines):
    assert_gives(lines, lines.replace("\n", "⏎"))


def test_a_label_may_be_bold_or_in_a_list_item():
    assert_gives("**Amount:** ₹5\n**Due date**: today", "Amount: ₹5⏎Due date: today")
    assert_gives("- Rice, white\n  Price: ₹5", "Rice, white⏎Price: ₹5")


@pytest.mark.parametrize(
    "lines",
    [
        "I told him about our\nplan: we leave at dawn.",
        "She turned to\nRavi and said: come in.",
        f"{LONG_LINE}\nRavi said this: stop.",
        "उसने मुझे देखा और धीरे से\nकहा: चलो।",
        "The train leaves early\nMonday at 10:30 sharp.",
        "He went off to old\nDelhi. He said: wait.",
    ],
)
def test_wrapped_prose_with_a_colon_is_joined(lines):
    assert_gives(lines, lines.replace("\n", " "))


@pytest.mark.parametrize(
    "text",
    [
        *["a == b", "a==b or c==d", "x== 5", "~5 km", "about ~ 5", "5~10 km", "~₹40", "see ~/a"],
        *["74* off 51 balls", "74* and 12* today", "(1 - 3) * 2", "(1 - 3)*2", "(1 - 3) *2"],
        *["2**10", "2 ** 10", "x**2 + y**2", "B*9x", "a*b*c", "₹499*", "₹499***", "10%* off"],
        *["Dial *123# or *.", "acid → salt", "H₂O → steam", "-.5%", "It fell -.5% today"],
    ],
)
def test_a_sign_that_is_not_markup_is_kept(text):
    assert_gives(text, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is ==very== kind, ==is it not?== Yes.", "It is very kind, is it not? Yes."),
        ("Thanks a lot~ Bye~! ~Hi~ there ~", "Thanks a lot Bye! Hi there"),
        ("*5678", "XXXX5678"),
        (
            "Cards *5678 and ***6983. It is *so* good.",
            "Cards XXXX5678 and XXXX6983. It is so good.",
        ),
        ("201***123456", "201XXXX123456"),
        ("074-260***-006", "074-260XXXX-006"),
        ("**Card *5678 is due**", "Card XXXX5678 is due"),
        ("*5678* **2024** ***6983*** and *1999 was 5*", "5678 2024 6983 and 1999 was 5"),
        ("*2024 was wet. It rained.* Yes.", "2024 was wet. It rained. Yes."),
        ("**₹499** or *2*, **74*** and **74* off 51**", "₹499 or 2, 74* and 74* off 51"),
        ('un*believ*able, *"so"* true* it is', 'unbelievable, "so" true it is'),
        ("*Terms apply\n\nOnly ₹499*", "Terms apply⏎Only ₹499*"),
        (r"74\* off 5 \* 2", "74* off 5 * 2"),
        ("a ⇒ b ⟶ c ⇌ d -> **e** → ₹5, x->y", "a → b → c → d → e → ₹5, x→y"),
        ("→ Read on →\n\n* → Next", "Read on⏎⏎Next"),
        ("> 200", "200"),
    ],
)
def test_markup_goes_and_masks_and_arrows_take_one_form(text, expected):
    assert_gives(text, expected)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("title: >\n  A long\n  title\ntags: [a,\n  b]", True),
        ("title: Rama: A Life", True),
        ('title = "A day"\n[extra]\nseen = true', True),
        ("title: A day\nIt was a long one.", False),
        ("title: A day\nAnd then he said: no", False),
        ("a: " + "[" * 4900, False),
        ("a = " + "[" * 4900, False),
        ("title: \ud800", False),
    ],
    ids=lambda each: ascii(each)[:30],
)
def test_front_matter(block, expected):
    assert is_front_matter(block) == expected


SIGNS = [*"*= ~:.\n5x(", "**", "==", "->", "→", "5678", "Fee", "Due date", "नाम", ". ", ": "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(SIGNS) | st.sampled_from(FRAGMENTS), max_size=30), st.booleans())
def test_each_construct_waits_until_it_is_whole(parts, clean):
    text = "".join(parts) + "."
    assert scanned(text, 1, clean) == scanned(text, len(text), clean)
