"""Every example in the manual is run, or is parsed, or is listed in not_run.py."""

import ast
import asyncio
import json
import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.manual import pages
from tests.manual.not_run import NOT_RUN
from tests.manual.shell import run_command
from tests.support.fakes import ScriptedTokens
from tests.support.servers import SPEECH
from vaak import AsyncSpeaker, Speaker
from vaak.cli import build_parser
from vaak.models.backends import load_card


def shell(example, desk):
    for command in pages.commands_in(example):
        if command.line not in NOT_RUN:
            run_command(command, desk)


async def llm_tokens():
    for token in ("नम", "स्ते", "।"):
        yield token


async def play(samples):
    assert samples.dtype == "float32"


def python(example, desk):
    """It is given the names that the page has brought in before it."""
    assert "://" not in example.text, "Give it the address of the test's own server."
    code = compile(example.text, example.place, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    names = {"AsyncSpeaker": AsyncSpeaker, "llm_tokens": llm_tokens, "play": play}
    with ExitStack() as stack:
        if "client.audio.voices" in example.text:  # Storing a voice takes the codec.
            names["client"] = desk.serve(ScriptedTokens(None)).sdk
        elif "client" in code.co_names:
            names["client"] = desk.server.sdk
        if example.text.count("speaker.") > example.text.count("as speaker"):
            names["speaker"] = stack.enter_context(Speaker())
        if coroutine := eval(code, names):
            asyncio.run(coroutine)
    assert desk.engine.texts or list(Path("voices").iterdir())


def card(example, desk):
    for folder in re.findall(r'"(\./[^"]+)"', example.text):
        Path(folder).mkdir()
    Path("card.toml").write_text(example.text)
    listed = desk.vaak("voices", "--model", "card.toml")
    assert listed.code == 0, listed
    assert load_card("card.toml").presets()[-1].id in listed.out


def script(example, desk):
    Path("script.md").write_text(example.text)
    done = desk.vaak("speak", "script.md", "-o", "script.wav")
    assert done.code == 0, done
    assert [each.voice.id for each in desk.engine.asked][-1] == "hi_male"


def mended_script(example, desk):
    done = desk.vaak("text", stdin=example.text.encode())
    assert done.out.split() == ["The", "Ferry.", "It", "cost", "five", "dollars."]
    assert desk.vaak("text", "--script", stdin=example.text.encode()).out == example.text


def word_time(example, desk):
    reply = desk.server.speak("Pay ₹4,599", word_timestamps=True, stream_format="sse")
    word = json.loads(reply.text.rpartition("data: ")[2])["words"][1]
    shown = json.loads(example.text)
    assert shown.keys() <= word.keys()
    assert (shown["text"], shown["span"]) == (word["text"], word["span"])


def error(example, desk):
    assert desk.server.speak(speed=9).json() == json.loads(example.text)


def left_out(example, desk):
    preview = desk.server.http.post(f"{SPEECH}/text", json={"input": "<think>Add them.</think>Hi."})
    assert preview.json()["left_out"] == [json.loads(example.text)]


def dictionary(example, desk):
    Path("words.txt").write_text(example.text)
    done = desk.vaak("text", "--pronunciations", "words.txt", stdin=b"We use SQL.")
    assert done.out == "We use sequel.\n"


def key_file(example, desk):
    Path("keys.txt").write_text(example.text)
    server = desk.serve(desk.engine, vaak_api_key_file=Path("keys.txt").resolve())
    first, *others = re.findall(r"^\w+", example.text, re.M)
    assert server.speak().status_code == 401
    for key in (first, *others):
        server.http.headers["authorization"] = f"Bearer {key}"
        assert server.speak().status_code == 200


def team_line(example, desk):
    Path("loans.txt").write_text("SQL = sequel")
    Path("keys.txt").write_text(example.text)
    server = desk.serve(desk.engine, vaak_api_key_file=Path("keys.txt").resolve())
    server.http.headers["authorization"] = f"Bearer {example.text.split()[0]}"
    assert server.speak("We use SQL.").status_code == 200
    assert desk.engine.texts[-1] == "We use sequel."
    quotas = server.http.get("/v1/audio/quotas").json()["data"]
    assert [each["left"] for each in quotas] == [1_999_989, 599]


BY_LANGUAGE = {"sh": shell, "console": shell, "python": python, "toml": card}
BY_BEGINNING = {
    "[cast: Ravi": script,
    "---\ntitle: Crossing": mended_script,
    '{"text": "₹4,599", "start"': word_time,
    '{"error": {"message": "speed:': error,
    '{"span": [0, 24]': left_out,
    "# written = spoken": dictionary,
    "# The key, and then": key_file,
    "3f9c1d0a7be24c55 name=loans": team_line,
}


def is_listed(example):
    if example.language in pages.SHELLS:
        return all(command.line in NOT_RUN for command in pages.commands_in(example))
    return example.first_line in NOT_RUN


@pytest.mark.parametrize(
    "example", [each for each in pages.blocks() if not is_listed(each)], ids=lambda each: each.place
)
def test_an_example_works(example, desk):
    own = (check for start, check in BY_BEGINNING.items() if example.text.startswith(start))
    check = next(own, BY_LANGUAGE.get(example.language))
    assert check, f"Give it a check here, or list it in not_run.py:\n{example.text}"
    check(example, desk)


def test_nothing_is_listed_that_the_manual_no_longer_has():
    shown = {each.first_line for each in pages.blocks()} | {each.line for each in pages.commands()}
    assert NOT_RUN - shown == set()


def test_what_is_not_run_is_still_parsed_where_a_parser_is_at_hand():
    for example in pages.blocks():
        if example.language == "python":
            compile(example.text, example.place, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    for line in NOT_RUN:
        if in_container := re.match(r"docker compose run .*? vaak (.*)", line):
            build_parser().parse_args(shlex.split(in_container[1]))


@pytest.mark.parametrize("line", pages.inline_commands())
def test_a_command_in_a_sentence_has_the_flags_that_it_is_shown_with(line, capsys):
    words = shlex.split(line)[1:]
    command = re.match(r"vaak((?: [a-z]+(?!\S))*)", line)[1].split()
    with pytest.raises(SystemExit, match="0"):
        build_parser().parse_args([*command, "--help"])
    offered = re.findall(r"(?<![\w-])--?[a-z][\w-]*", capsys.readouterr().out)
    assert [word for word in words if word.startswith("-") and word not in offered] == []
