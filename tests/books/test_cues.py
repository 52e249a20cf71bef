"""What is dubbed of a file of subtitles."""

import pytest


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
    assert read("a.vtt", vtt((1, 3, caption), (4, 5, "[applause]"))).text == dubbed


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


def test_a_word_that_is_said_twice_is_dubbed_twice(read):
    assert read("a.vtt", vtt((0, 1, "Oh!"), (1, 2, "Oh!"), (2, 3, "No."))).text.count("Oh!") == 2
