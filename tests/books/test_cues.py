"""What is dubbed of a file of subtitles."""

import pytest

from vaak.books.book import Omission, Reason
from vaak.core import TimedText
from vaak.errors import BadInput
from vaak.text.markup.escapes import unescaped


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(
        f"00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n\n" for start, end, text in cues
    )


@pytest.mark.parametrize(
    ("caption", "dubbed"),
    [
        ("[ music ]\nWho is there?", "Who is there?"),
        ("(door slams) Who is there?", "Who is there?"),
        ("- JOHN: Who is there?\n- MARY (whispering): Me.", "Who is there? Me."),
        (">> DR. RAO: Sit down.", "Sit down."),
        ("♪ soft music ♪\nSit down.", "Sit down."),
        ("Remember: the bank (RBI) said so.", "Remember: the bank (RBI) said so."),
        ("[voice: en_male] Sit down.", "[voice: en_male] Sit down."),
    ],
)
def test_sounds_and_labels_are_not_dubbed(read, caption, dubbed):
    book = read("a.vtt", vtt((1, 3, caption), (4, 5, "[applause]")))
    assert book.text == dubbed
    assert book.left_out[-1] == Omission(Reason.SOUND_CAPTION, "[applause]", (len(dubbed),) * 2)


@pytest.mark.parametrize(
    "caption",
    [
        "DO NOT: drink it",
        "- WARNING: It is hot.",
        "The answer is\n42",
        "If x<y and y>z, or a<b and c>d, stop.",
        "He told [the minister] to go to Delhi (AIIMS).",
        "(I never said so.)",
        "Type {name} in C:\\new, from 10:00:00.000 to 11:00:00.000.",
        "Choose option [2].",
    ],
)
@pytest.mark.parametrize("name", ["a.vtt", "a.srt"])
def test_what_only_looks_like_a_tag_or_a_label_is_dubbed(read, name, caption):
    cues = vtt((1, 3, caption), (4, 5, caption))
    book = read(name, cues if name == "a.vtt" else cues.removeprefix("WEBVTT"))
    assert [unescaped(cue.text) for cue in book.cues] == [
        caption.replace("\n", " ").lstrip("- ")
    ] * 2
    assert not book.left_out


def test_labels_are_known_by_the_turns_that_they_take(read):
    book = read("a.vtt", vtt((0, 1, "Asha: Come."), (1, 2, "RAVI: Why?"), (2, 3, "Asha: Look.")))
    assert [cue.text for cue in book.cues] == ["Come.", "Why?", "Look."]
    assert [(each.text, each.span[0]) for each in book.left_out] == [
        ("Asha:", 0),
        ("RAVI:", 7),
        ("Asha:", 13),
    ]


def test_only_bracket_controls_and_phonemes_are_obeyed(read):
    controls = "[cast: A = en_male] [pause: 1s] [Nguyen](/wˈɪn/) [[wˈɪn]]"
    book = read("a.vtt", vtt((0, 1, f"{controls} <break/> &lt;think&gt;")))
    assert book.text == rf"{controls} \<break/> \<think>"


def test_counters_are_not_words_and_broken_times_are_refused(read):
    srt = (
        "1\n00:00:01,000 --> 00:00:02,500\n<i>Room</i>\n7\n\n2\n00:00:03,000 --> 00:00:04,000\n3\n"
    )
    assert read("a.srt", srt).cues == (TimedText("Room 7", 1, 2.5), TimedText("3", 3, 4))
    with pytest.raises(BadInput, match="on line 7"):
        read("a.srt", srt.replace("04,000", "soon"))


def test_rolling_captions_are_said_once(read):
    cues = [
        (0, 2, " \nwe left at"),
        (2, 2.01, "we left at\n "),
        (2.01, 4, "we left at\nnine or so"),
    ]
    found = read(
        "a.vtt", vtt(*cues, (4, 4.01, "nine or so\n "), (4.01, 6, "nine or so\nby bus"))
    ).cues
    assert [(cue.text, cue.start) for cue in found] == [
        ("we left at", 0),
        ("nine or so", 2.01),
        ("by bus", 4.01),
    ]


@pytest.mark.parametrize(
    ("captions", "dubbed", "lyrics"),
    [
        (["♪ Row, row\nyour boat ♪"], [], ["♪ Row, row your boat ♪"]),
        (["♪ Row ♪ Stop it. ♫ Gently ♫"], ["Stop it."], ["♪ Row ♪", "♫ Gently ♫"]),
        (["♪ Row\n♪ Gently\n- Stop it."], ["Stop it."], ["♪ Row", "♪ Gently"]),
        (["♪ Row", "your", "boat ♪\nStop."], ["Stop."], ["♪ Row", "your", "boat ♪"]),
        (["♪ Row", "Stop it.", "♪ Gently"], ["Stop it."], ["♪ Row", "♪ Gently"]),
        (["♪♪\nStop it.", "♪", "Now. ♪"], ["Stop it.", "Now."], []),
    ],
)
def test_lyrics_are_listed_and_not_dubbed(read, captions, dubbed, lyrics):
    file = vtt((0, 1, "Listen."), *((n, n + 1, text) for n, text in enumerate(captions, 1)))
    book = read("a.vtt", file)
    assert [cue.text for cue in book.cues] == ["Listen.", *dubbed]
    assert [(each.reason, each.text) for each in book.left_out] == [("lyrics", e) for e in lyrics]
    assert not read("a.vtt", file, keep_all=True).left_out


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We left", "at nine."),
        ("I met Dr.", "Rao there."),
        ("I think...", "...that it is."),
        ("हम सुबह", "घर गए।"),
        ("<v Asha>We left", "<v Asha>at nine."),
    ],
)
def test_a_sentence_over_two_cues_is_one(read, first, second):
    book = read("a.vtt", vtt((1, 2, first), (2.1, 4, second)))
    assert book.cues == (TimedText(f"{first} {second}".replace("<v Asha>", ""), 1, 4),)


@pytest.mark.parametrize(
    "second",
    [
        (2, 3, "- Not yet."),
        (2, 3, "<v Ravi>Not yet."),
        (2, 3, "[voice: en_male] Not yet."),
        (1.5, 3, "Not yet."),
        (4, 5, "at nine."),
        (2, 20, "at nine."),
    ],
)
def test_another_speaker_or_a_long_wait_is_another_cue(read, second):
    assert len(read("a.vtt", vtt((1, 2, "<v Asha>We left"), second)).cues) == 2


def test_a_sentence_that_begins_inside_a_cue_keeps_its_time(read):
    book = read("a.vtt", vtt((0, 2, "We left"), (2, 4, "at night. Rain fell on"), (4, 6, "us.")))
    assert book.cues == (
        TimedText("We left at night.", 0, 2.909),
        TimedText("Rain fell on us.", 2.909, 6),
    )


def test_a_word_that_is_said_twice_is_dubbed_twice(read):
    assert read("a.vtt", vtt((0, 1, "Oh!"), (1, 2, "Oh!"), (2, 3, "No."))).text.count("Oh!") == 2
