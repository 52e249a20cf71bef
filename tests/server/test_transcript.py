"""The word times on vendors' sockets cover what is written, and not only what is spoken."""

import pytest

from tests.server.test_vendors import RAW_8K, talk
from tests.support.fakes import ToneEngine, timed_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "See [the docs](https://a.example/b), then.",
            "See@0 [the@0.5 docs](https://a.example/b),@1 then.@1.5",
        ),
        ("<think>Add them up.</think>It is four.", "Add@0 them@0 up.@0 It@0 is@0.5 four.@1"),
        ('- Hello <emphasis level="strong">you</emphasis> all', "Hello@0 you@0.5 all@1"),
        ("Thank you. <think>All done</think>", "Thank@0 you.@0.5 All@1 done@1"),
    ],
)
def test_what_is_not_spoken_takes_no_time(serve, text, expected):
    message = {"transcript": text, "output_format": RAW_8K, "add_timestamps": True}
    with serve(ToneEngine(timed_words)).socket("/tts/websocket") as socket:
        events = talk(socket, message, until=lambda event: event["done"])
    times = [event["word_timestamps"] for event in events if event["type"] == "timestamps"]
    pairs = [pair for each in times for pair in zip(each["words"], each["start"], strict=True)]
    assert " ".join(f"{word}@{round(start, 1):g}" for word, start in pairs) == expected
