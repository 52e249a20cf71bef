"""Every letter and digit is spoken, or is listed with the reason why it is not."""

import asyncio
from itertools import pairwise, product

import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.fakes import ToneEngine
from tests.support.fragments import FRAGMENTS
from tests.support.planning import left_out, planned, said
from tests.support.servers import synthesizer_over
from tests.support.signals import in_pieces
from vaak.errors import BadInput
from vaak.options import Options
from vaak.synthesis.source import SETTLE_SECONDS, Flush
from vaak.text.languages import languages
from vaak.text.markup.escapes import escaped, unescaped

# No rule changes these, so each can be looked for in what is said, whatever the spans claim.
MARKERS = ["zub" + "".join(letters) for letters in product("aeiou", "klmn", "aeiou")]
KEEPING_WORDS = [each for each in FRAGMENTS if "alias" not in each]
NOTICE = languages()["en"].left_out


@st.composite
def marked_texts(draw):
    parts = draw(st.lists(st.sampled_from([*KEEPING_WORDS, "привет", *[None] * 40]), max_size=40))
    markers = iter(MARKERS)
    return "".join(part or f" {next(markers)} " for part in parts)


@settings(max_examples=400)
@given(marked_texts() | st.text(max_size=60), st.data(), st.booleans(), st.booleans())
def test_every_letter_and_digit_is_spoken_or_listed(text, data, is_live, normalize):
    source = list(data.draw(in_pieces(text))) if is_live else text
    try:
        segments, report = planned(source, normalize=normalize)
    except BadInput:
        assume(False)
    listed = [entry.span for entry in report.left_out]
    spans = listed + [word.span for segment in segments for word in segment.words]
    covered = {place for span in spans for place in range(*span)}
    assert [each for n, each in enumerate(text) if each.isalnum() and n not in covered] == []
    assert all(before[1] <= after[0] for before, after in pairwise(listed))

    spoken = "".join(segment.text for segment in segments).replace(" ", "").lower()
    for marker in regex.finditer(r"zub\w{3}", text):
        reasons = [e.reason for e in report.left_out if e.span[0] <= marker.start() < e.span[1]]
        assert reasons != ["no_reading"]
        assert (marker[0] in spoken) != bool(reasons), marker[0]


@settings(max_examples=300)
@given(marked_texts().filter(lambda text: "привет" not in text))
def test_escaped_text_is_never_markup(text):
    assert unescaped(escaped(text)) == text
    segments, report = planned(escaped(text))
    assert {entry.reason for entry in report.left_out} <= {"link", "no_reading"}
    assert [each for each in segments if each.follows_break or each.delivery.style] == []


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        (
            "Some write a <think> tag. Then they answer.",
            "Some write a think tag. Then they answer.",
        ),
        ("Some write `<think>` first. Then they stop.", "Some write think first. Then they stop."),
        ("Use <think> and </think> to hide it.", "Use think and think to hide it."),
        ("It has <think> at first, and </think> later.", "It has think at first, and think later."),
        ("<think>\nIt was never closed.", "think It was never closed."),
        ("<tool_call> is how it asks.", "tool_call is how it asks."),
        ("Type &lt;think&gt; there.", "Type think there."),
        ("Use <b> for bold, and the <br> tag.", "Use b for bold, and the br tag."),
        ("Your <code> lasts until <time>.", "Your code lasts until time."),
        ("Write `[voice: nobody]` or `<sad>`.", "Write voice: nobody or sad."),
        ("Her name is [Sadhana].", "Her name is Sadhana."),
        ("Symptoms: [breathless]. Signs: [sighing].", "Symptoms: breathless. Signs: sighing."),
        ("I am [happy] to help.", "I am happy to help."),
        ("[Sad] is the title.", "Sad is the title."),
        (">200 is high.", "greater than two hundred is high."),
        ("Top 🔟 tips.", "Top ten tips."),
        ("Choose option [2].", "Choose option two."),
        ("Walk to the end and find room [12].", "Walk to the end and find room twelve."),
        ("Click [edit] or say [yes][no].", "Click edit or say yes no."),
        ("Read row[3] or tree.leaves[2].", "Read row three or tree.leaves two."),
        (
            "temp<max and on=off or heat>cap",
            "temp less than max and on equals off or heat greater than cap",
        ),
        ("if a<b and c=d or e>f", "if a less than b and c equals d or e greater than f"),
        (
            "Stop if cost > limit. See Menu > Help.",
            "Stop if cost greater than limit. See Menu, Help.",
        ),
        ("---\nNote: it is cancelled.\n---\nSorry.", "Note: it is cancelled. Sorry."),
        ("---\nDate: Monday\nVenue: Hall\n---\nCome.", "Date: Monday Venue: Hall. Come."),
        ("---\nwarning: do not drink it\n---\n", "warning: do not drink it."),
        ("``` pay the bill\nnow", "pay the bill now"),
        ("[Rank]: #1\n", "Rank: number one"),
        (r"It is $\gcd(a)$.", "It is G C D of A."),
        ("Step ① is short.", "Step one is short."),
    ],
)
def test_what_only_looks_like_markup_is_text(text, spoken, is_live):
    source = list(text) if is_live else text
    assert said(source) == spoken
    assert [each for each in left_out(source) if each[1] != "markup"] == []


def test_a_summary_that_only_begins_like_reasoning_is_text():
    text = "<details><summary>Thoughts on the budget</summary>It is tight.</details>"
    assert said(text) == "Thoughts on the budget It is tight."


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(
    ("skipped", "reason"),
    [
        ("<think>Add them. <b>So.</think>", "reasoning"),
        ("<think> the user wants a sum </think>", "reasoning"),
        ("<Thought>\nIs `</thought>` a tag?\n\nYes.\n</Thought>", "reasoning"),
        ("[THINK]Add them.[/THINK]", "reasoning"),
        ("<seed:think>Add them.</seed:think>", "reasoning"),
        ("◁think▷Add them.◁/think▷", "reasoning"),
        ("<|channel|>analysis<|message|>Add them.<|end|>", "reasoning"),
        ("<details>\n<summary>Thought for 4 seconds</summary>Add.</details>", "reasoning"),
        ('<details type="reasoning" done="true">Add.</details>', "reasoning"),
        ('<tool_call>\n{"name": "add"}\n</tool_call>', "tool_call"),
        ('[TOOL_CALLS][{"name": "add", "arguments": {"a": [{"b": 1}]}}]', "tool_call"),
        ('[TOOL_CALLS]add[ARGS]{"a": 1}', "tool_call"),
        ("<answer>", "markup"),
        ("\ue200cite\ue202turn0search1\ue201", "citation"),
        ('<function=add>{"a": 1}</function>', "tool_call"),
        ("<｜tool▁calls▁begin｜>add<｜tool▁calls▁end｜>", "tool_call"),
        ("<|tool_call_start|>[add(a=1)]<|tool_call_end|>", "tool_call"),
        ("--- \ntitle: A day out \ntags:\n  - walks\n---  ", "front_matter"),
        ('+++\ntitle = "A day"\n+++', "front_matter"),
        ("```{.python}", "markup"),
        ('```js title="a b"', "markup"),
        ("<!-- a note -->", "hidden"),
        ("[clears throat]", "stage_direction"),
        ("[excited]", "stage_direction"),
        ("[pause: 1s]", "control"),
    ],
)
def test_what_is_skipped_is_listed(skipped, reason, is_live):
    text = f"{skipped}\nIt is nine."
    source = list(text) if is_live else text
    assert said(source) == "It is nine."
    assert left_out(source) == [(skipped, reason)]


def test_citations_and_the_unsaid_parts_of_links_are_listed():
    text = "Pune is a large city [1]. It grew [2], [says this](/a) at https://example.com/a?b=1."
    assert said(text) == "Pune is a large city. It grew, says this at example dot com."
    assert left_out(text) == [
        *[("[1]", "citation"), ("[2]", "citation")],
        *[("](/a)", "link"), ("https://", "link"), ("/a?b=1", "link")],
    ]


def test_a_mention_does_not_hide_the_text_up_to_a_later_block():
    text = "It has <think> somewhere.\n\nMore words.\n\n<think>Hm.</think>Done."
    assert said(text) == "It has think somewhere. More words. Done."


def test_a_flush_speaks_a_mention_but_not_reasoning_that_is_under_way():
    assert said(["<think>\nFirst.", Flush(), " Second.</think>It is nine."]) == "It is nine."
    assert said(["It has <think> in it.", Flush(), "So</think>."]) == "It has think in it. So."


@pytest.mark.parametrize("is_live", [False, True])
def test_long_reasoning_does_not_choose_the_voice(is_live):
    text = f"<think>{'Let me see. ' * 1000}</think>இது ஒரு பதில்."
    segments, report = planned([text] if is_live else text, voice=None)
    assert [each.delivery.voice.id for each in segments] == ["ta_female"]
    assert report.warnings == []


def test_the_listener_is_told_once_of_sentences_that_cannot_be_read():
    text = "He wrote back. Я не приеду. Это далеко. Then he said привет to me."
    assert said(text) == f"He wrote back. {NOTICE}. Then he said to me."
    assert left_out(text) == [("Я не приеду. Это далеко", "unreadable"), ("привет", "unreadable")]


@pytest.mark.parametrize("code", languages())
def test_the_notice_is_in_the_voices_own_script(code):
    language = languages()[code]
    text = f"{language.listening[0]} Я не приеду."
    assert language.left_out in said(text, code, model="svara,kokoro")
    assert not regex.search(rf"(?!\p{{{language.script}}})\p{{L}}", language.left_out)


def test_bare_digits_are_kept_as_typed():
    assert said("482913", normalize=False) == "482913"


async def test_a_pause_after_a_bare_point_does_not_part_it_from_its_figures():
    async def writing():
        yield "The dose for a child is ."
        await asyncio.sleep(2 * SETTLE_SECONDS)
        yield "5 mg."

    async with synthesizer_over(engine := ToneEngine()) as synthesizer:
        await synthesizer.speak(writing(), Options())
    assert engine.texts == ["The dose for a child is zero point five milligrams."]


async def test_a_mention_in_live_text_is_heard_before_the_text_ends():
    heard = asyncio.Event()

    async def writing():
        yield "Some models write a <think> tag. Then they answer. And "
        await heard.wait()

    engine = ToneEngine()
    async with synthesizer_over(engine) as synthesizer:
        async for chunk in synthesizer.stream(writing(), Options()):
            if chunk.text == "Then they answer.":
                heard.set()
    assert engine.texts[0] == "Some models write a think tag."
