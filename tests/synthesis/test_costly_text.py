"""Text that is built to be costly is worked on a little at a time, and off the event loop."""

import threading

import pytest

from tests.support.fakes import ToneEngine
from tests.support.planning import said, segments
from tests.support.servers import synthesizer_over
from vaak.options import Options
from vaak.synthesis.pronouncer import Pronouncer
from vaak.synthesis.text_work import LONGEST_ON_LOOP
from vaak.text.mapped import MappedText
from vaak.text.markup.scanner import MarkupScanner
from vaak.text.markup.tokens import LONGEST_UNSPACED


@pytest.mark.parametrize(
    ("text", "pronunciations"),
    [("1," * 25_000, {}), ("x." * 25_000, {}), ("a " * 900, {"a": "7 " * 100})],
    ids=["a number", "initials", "pronunciations"],
)
async def test_only_a_little_is_read_before_the_first_audio(monkeypatch, text, pronunciations):
    lengths, threads, spoken = [], set(), Pronouncer.spoken

    def noted(pronouncer, passage, delivery):
        lengths.append(len(passage))
        if len(passage) > LONGEST_ON_LOOP:
            threads.add(threading.current_thread())
        return spoken(pronouncer, passage, delivery)

    monkeypatch.setattr(Pronouncer, "spoken", noted)
    async with (
        synthesizer_over(ToneEngine()) as synthesizer,
        synthesizer.stream(text, Options(pronunciations=pronunciations)) as stream,
    ):
        await anext(stream)
    assert sum(lengths) <= 2000
    assert threads and threading.current_thread() not in threads


def test_a_passage_that_is_read_in_parts_loses_no_word():
    planned = segments("a " * 100, pronunciations={"a": "7 up " * 20})
    assert " ".join(each.text for each in planned).split() == ["seven", "up"] * 2000
    assert [each.continues for each in planned[:2] + planned[-1:]] == [False, True, True]


@pytest.mark.parametrize(
    "unit",
    ["xq", "<b>a</b>", "&amp;", "_", "**a", f"(https://a.example/{'k' * 7000})"],
    ids=lambda unit: unit[:8],
)
def test_text_with_no_space_does_not_pile_up_and_gives_what_it_gives_whole(unit):
    def words(events):
        return MappedText.join(each for each in events if isinstance(each, MappedText))

    text = MappedText.as_written((unit * 30_000)[:30_000] + " end ")
    scanner, events = MarkupScanner({}, lambda *_: None), []
    for start in range(0, len(text), 256):
        events += scanner.push(text[start : start + 256])
        assert scanner.backlog <= 2 * LONGEST_UNSPACED
    whole = MarkupScanner({}, lambda *_: None)
    assert words(events + scanner.flush()) == words(whole.push(text) + whole.flush())


@pytest.mark.parametrize("length", [1, 3000])
@pytest.mark.parametrize(
    "form", ["![]({})", '![]({} "A title")', "![][a]\n\n[a]: <{}>\n", '<img id="a b" src="{}"/>']
)
def test_an_embedded_picture_is_not_read_aloud(form, length):
    picture = form.format("data:image/png;base64," + "iVBORw0KGgo+/A" * length)
    assert said(f"Here it is. {picture}\nThat was it.") == "Here it is. That was it."
