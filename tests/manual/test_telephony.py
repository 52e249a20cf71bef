"""Vaak's side of the recipes in docs/telephony.md."""

import base64
import json
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

from tests.manual import pages
from tests.manual.shell import ADDRESS
from tests.support.signals import wav_header


def recipe(first_line, desk):
    (example,) = (
        each
        for each in pages.blocks()
        if each.place.startswith("telephony.md") and each.first_line == first_line
    )
    return example.text.replace(ADDRESS, desk.server.url)


async def test_exotel_gets_only_messages_of_a_size_that_it_takes(desk):
    names, sent = {}, []

    async def send(message):
        sent.append(json.loads(message))

    exec(recipe("import base64", desk), names)
    async with names["vaak"]:
        await names["say"](
            SimpleNamespace(send=send), "call-1", "आपकी किस्त कल देय है।\n\nसमय देने के लिए धन्यवाद।"
        )
    assert {(each["event"], each["stream_sid"]) for each in sent} == {("media", "call-1")}
    assert [len(base64.b64decode(each["media"]["payload"])) for each in sent] == [3200] * 13


def test_a_switch_gets_a_wav_at_its_rate_or_no_file(desk):
    Path("vaak-prompt").write_text(recipe("#!/usr/bin/env python3", desk))
    settings = ElementTree.fromstring(recipe('<configuration name="tts_commandline.conf">', desk))

    def speak(**values):
        command = settings.find("settings/param").get("value")
        command = command.replace("/usr/local/bin/", f"{shlex.quote(sys.executable)} ")
        for name, value in values.items():
            command = command.replace(f"${{{name}}}", shlex.quote(value))
        return subprocess.run(["sh", "-c", command], capture_output=True, timeout=60, check=False)

    assert speak(text="It's due, Asha.", voice="en_male", rate="8000", file="a.wav").returncode == 0
    header = wav_header(Path("a.wav").read_bytes())
    assert (header.framerate, header.sampwidth, header.nframes) == (8000, 2, 8000)
    assert desk.engine.texts == ["It's due, Asha."]
    assert speak(text="Hello.", voice="nobody", rate="8000", file="b.wav").returncode
    assert not Path("b.wav").exists()
