"""`vaak batch`, from the sheet to the folder."""

import csv
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.fakes import ToneEngine
from tests.support.signals import quiet, tone

PAY = "Hello {name}. Please pay ₹{amount}."
ROWS = 'name,amount\nAsha,"1,200.50"\nRavi,40\nMeera,7\n'
FIXED = "Thank you for banking with us."


@pytest.fixture
def batch(run):
    def batch(sheet=ROWS, template=PAY, *flags, play=lambda _: [tone(0.1)]):
        Path("rows.csv").write_text(sheet)
        engine = ToneEngine(play)
        flags = "--template", template, "-o", "out", "--model", "svara", *flags
        result = run("batch", "rows.csv", *flags, engine=engine)
        result.texts, result.asked = engine.texts, engine.asked
        if Path("out/manifest.csv").exists():
            with Path("out/manifest.csv").open(encoding="utf-8-sig", newline="") as file:
                result.rows = list(csv.DictReader(file))
            result.column = lambda name: [row[name] for row in result.rows]
        return result

    return batch


def files():
    return sorted(each.name for each in Path("out").iterdir() if each.name != "manifest.csv")


def test_each_row_gets_a_file_and_a_line(batch):
    done = batch()
    assert (done.code, done.out) == (0, "Wrote out/manifest.csv: 3 made\n")
    assert "3/3" in done.err
    assert done.column("file") == files()
    assert done.column("result") == ["done"] * 3
    assert done.rows[0]["spoken_text"] == (
        "Hello Asha. Please pay one thousand two hundred rupees fifty paise."
    )
    assert Path("out", files()[0]).read_bytes().startswith(b"RIFF")


def test_empty_damaged_and_unreadable_cells_are_listed_and_not_spoken(batch):
    done = batch("name,amount\nAsha,\nnull,5\nRavi,9.87654E+09\nUma,#N/A\n李明,5\nLatha\nMeera,7\n")
    assert done.code == 1
    assert done.column("result") == [*["skipped"] * 6, "done"]
    assert done.texts == ["Hello Meera.", "Please pay seven rupees."]
    assert "Row 3 skipped: amount: '9.87654E+09'" in done.err
    assert len(files()) == 1


@pytest.mark.parametrize(
    ("template", "cells", "words"),
    [
        ("Dear {a} and {b}.", "[voice: hi_male] Asha,[pause 9s]", "voice hi male Asha pause"),
        ("Dear {a} and {b} bye.", "<think>Asha,Ravi</think>", "think Asha Ravi think"),
        ("Dear {a}{b} bye.", "<hap,py>", "hap py"),
        ("Dear <{a}> and [{b}] bye.", "happy,laughs", "happy laughs"),
        ("Dear [{a}: {b}] bye.", "voice,hi_male", "voice male"),
        ("Dear {a} and {b} bye.", "<!-- Asha,Ravi -->", "Asha Ravi"),
        ("{a} and {b}.", '"# Asha\n\n- Rao",../../x', "Asha Rao"),
    ],
)
def test_a_cell_is_never_markup(batch, template, cells, words):
    done = batch(f"a,b\n{cells}\n", template)
    (asked,) = done.asked
    assert (asked.voice.id, asked.style) == ("en_female", None)
    assert not set("<>[]") & set(asked.text)
    assert [word for word in words.split() if word not in asked.text] == []
    assert done.column("file") == files()


@pytest.mark.parametrize(
    ("template", "cell", "spoken"),
    [
        ("Pay **₹{{ A }}** now.", "40", "Pay forty rupees now."),
        ("Pay ₹{a} now.", "Rs. 40", "Pay forty rupees now."),
        ("Pay ₹{a} now.", "₹ 1\u00a0200", "Pay one thousand two hundred rupees now."),
        ("Hello {a}.", "\x1b[32mAsha\x1b[0m", "Hello Asha."),
        ("It is {a}% now.", "9%", "It is nine percent now."),
        ('Key <say-as interpret-as="digits">{a}</say-as>.', "120", "Key one two zero."),
    ],
)
def test_a_cell_is_read_with_the_words_and_markup_around_it(batch, template, cell, spoken):
    assert batch(f"a\n{cell}\n", template).column("spoken_text") == [spoken]


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("Hello {nmae}.", "Did you mean 'name'?"),
        ("Hello {name.", "a brace has no partner"),
        ("Hello.", "names no column"),
        ("[voice: {name}] Hello.", "--voice-column"),
        ("Hello [pause {amount}s] there.", "inside a tag"),
        ("[voice: nobody] Hello {name}.", "no voice 'nobody'"),
    ],
)
def test_a_wrong_template_is_refused_before_any_work(batch, template, cause):
    done = batch(ROWS, template)
    assert (done.code, cause in done.err) == (2, True), done.err
    assert not Path("out").exists()


def test_an_amount_in_another_currency_or_in_brackets_is_not_spoken(batch):
    assert batch("name,amount\nAsha,$40\nRavi,(500)\n").column("result") == ["skipped"] * 2


def test_the_script_of_a_name_does_not_choose_the_voice_but_a_whole_messages_does(batch):
    done = batch("name,amount\nआशा,5\n")
    assert done.column("voice") == ["en_female"]
    assert done.texts[-1] == "Please pay five rupees."
    assert batch("text\nआपका स्वागत है।\n", "{text}", "--replace").column("voice") == ["hi_female"]


def test_the_manifest_holds_no_formula(batch):
    sheet = "name,file\n-Uma,+919800000000\n@Asha,-2+3\nRavi,a;=b\n"
    done = batch(sheet, "{name} is here.", "--no-normalize", "--copy-column", "file")
    assert [each[:2] for each in done.column("spoken_text")] == ["'-", "'@", "Ra"]
    assert done.column("sheet_file") == ["+919800000000", "'-2+3", "a;'=b"]


def test_a_voice_or_a_language_comes_from_a_column(batch):
    sheet = "n,v,l\n5,hi_male,ta\n5,en_male,Hindi\n5,../nobody,xx\n5,,\n"
    done = batch(sheet, "{n}", "--voice-column", "V")
    assert done.column("voice") == ["hi_male", "en_male", "", ""]
    done = batch(sheet, "{n}", "--language-column", "l", "--language", "en", "--replace")
    assert done.column("voice") == ["ta_female", "hi_female", "", "en_female"]


def test_a_second_run_makes_only_what_changed_and_leaves_nothing_stale(batch):
    first = batch()
    again = batch()
    assert (again.texts, again.rows) == ([], first.rows)
    Path("out/notes.txt").touch()
    edited = batch("name,amount\nKiran,3\nMeera,7\nRavi,41\nMeera,\n", PAY, "--replace")
    assert not any("Meera" in text for text in edited.texts)
    assert "Please pay forty one rupees." in edited.texts
    assert files() == [*edited.column("file")[:3], "notes.txt"]


@pytest.mark.parametrize(
    "change",
    [
        [f"{PAY} Bye."],
        [PAY, "--voice", "en_male"],
        [PAY, "--speed", "1.2"],
        [PAY, "--format", "mp3", "--bit-rate", "32k"],
        [PAY, "--pronunciations", "words.txt"],
    ],
)
def test_whatever_changes_the_sound_has_the_rows_made_again(batch, change):
    Path("words.txt").write_text("Hello = Hullo\n")
    earlier, later = batch().column("file"), batch(ROWS, *change, "--replace")
    assert later.out.endswith(": 3 made\n")
    assert later.column("file") == files()
    assert not set(earlier) & set(files())


def test_after_ctrl_c_it_lists_the_rest_as_pending_and_goes_on_from_there(batch, request):
    # A run in the background of a shell inherits SIGINT as ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    sheet = "name,amount\n" + "".join(f"Asha,{number}\n" for number in range(1, 61))

    drafts = []

    def play(utterance):
        if "fifty rupees" in utterance.text:
            assert not Path("out/manifest.csv").exists()  # As a kill would leave it.
            for draft in Path("out").glob(".*.part"):
                with suppress(FileNotFoundError):  # A row's file has just been given its name.
                    drafts.append(draft.read_bytes())
            os.kill(os.getpid(), signal.SIGINT)
        return [tone(0.1)]

    batch()
    stopped = batch(sheet, PAY, "--replace", play=play)
    assert stopped.code == 1
    assert (stopped.rows[0]["result"], stopped.rows[-1]["result"]) == ("done", "pending")
    assert any(b"spoken_text" in each for each in drafts)
    whole = len(files())
    resumed = batch(sheet)
    assert resumed.out.endswith(f"{60 - whole} made, {whole} already there\n")
    assert resumed.column("file") == files()


def test_a_row_that_fails_has_no_file_and_is_tried_again(batch):
    done = batch(play=lambda u: [tone(0.1), quiet(3)] if "Ravi" in u.text else [tone(0.1)])
    assert (done.code, done.column("result"), len(files())) == (1, ["done", "failed", "done"], 2)
    assert batch().texts == ["Hello Ravi.", "Please pay forty rupees."]


def test_neither_the_input_nor_somebody_elses_manifest_is_overwritten(run):
    Path("manifest.csv").write_text(ROWS)
    Path("rows.csv").write_text(ROWS)
    for sheet, cause in [("manifest.csv", "is an input"), ("rows.csv", "was not written by")]:
        done = run("batch", sheet, "--template", PAY, "-o", ".", engine=ToneEngine())
        assert (done.code, cause in done.err) == (2, True)
    assert Path("manifest.csv").read_text() == ROWS


@pytest.mark.parametrize(
    ("flags", "times"),
    [([], 1), (["--seed", "1"], 1), (["--model", "kokoro"], 1), (["--no-cache"], 3)],
)
def test_a_fixed_sentence_is_made_once_though_rows_are_made_side_by_side(batch, flags, times):
    done = batch(ROWS, f"{PAY} {FIXED} Goodbye {{name}}.", *flags, play=lambda _: [0.02, tone(0.1)])
    assert sum(FIXED in text for text in done.texts) == times
    assert all(FIXED in text for text in done.column("spoken_text"))


def test_speak_points_to_batch(run):
    Path("rows.csv").write_text(ROWS)
    done = run("speak", "rows.csv", "-o", "out.wav", engine=ToneEngine())
    assert (done.code, "vaak batch" in done.err) == (2, True)


def test_another_batch_is_refused_and_an_edit_says_what_it_removed(batch):
    def contents():
        return {each.name: each.read_bytes() for each in Path("out").iterdir()}

    batch()
    before = contents()
    for other in [("name,amount\nUma,9\nMeera,7\n", PAY), (ROWS, "Thank you, {name}.")]:
        done = batch(*other)
        assert (done.code, done.texts, "--replace" in done.err) == (2, [], True)
        assert contents() == before
    assert "Removed 1 file " in batch(ROWS.replace("40", "41")).err
    assert "Removed 3 files " in batch("name,amount\nUma,9\n", PAY, "--replace").err


def test_only_a_plain_amount_follows_a_currency(batch):
    wrong = ["-500", "500-", "1500 Dr", "2500 CR", "2500Cr.", "nil", "1200.505", "=B2*2"]
    right = ["0", "500/-", "1.5 lakh", "1200.500", "500 a month"]
    done = batch("name,amount\n" + "".join(f"Raj,{each}\n" for each in wrong + right))
    assert done.column("result") == ["skipped"] * len(wrong) + ["done"] * len(right)


def test_an_identifier_is_read_in_digits_in_every_row(batch):
    sheet = 'acct\n501002\n"501,002"\n501002.0\nSavings 501002\n5010.02\n'
    said = [each.replace(",", "") for each in batch(sheet, "Loan {acct}.").column("spoken_text")]
    digits = "five zero one zero zero two."
    assert said == [*[f"Loan {digits}"] * 3, f"Loan Savings {digits}", ""]
    for template in ("खाता {acct} है।", "{text} {acct}"):
        done = batch("acct,text\n501002,आपका खाता\n", template, "--replace")
        assert done.column("voice") == ["hi_female"]
    own = batch("id\n20\n", 'Key <say-as interpret-as="cardinal">{id}</say-as>.', "--replace")
    assert own.column("spoken_text") == ["Key twenty."]
