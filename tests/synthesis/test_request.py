"""One object carries a request, so what a key is given needs no other plumbing."""

import pytest

from tests.support.fakes import ToneEngine
from tests.support.servers import synthesizer_over
from vaak.errors import BadInput
from vaak.options import Options
from vaak.server.keys import Key
from vaak.server.request_log import RequestLog
from vaak.server.service import Service
from vaak.synthesis.request import Mode
from vaak.synthesis.source import WholeText, open_text
from vaak.voices.owners import Caller

DESK, SHOP = Key("1" * 64, "desk"), Key("2" * 64, "shop")


class ServiceWithDictionaries(Service):
    def __init__(self, synthesizer):
        super().__init__(synthesizer)
        self.made = []

    async def request(self, *arguments):
        request = await super().request(*arguments)
        if request.caller.key_name == "desk":
            request.dictionary = request.dictionary.with_entries({"Acme": "Ack me"})
        self.made.append(request)
        return request


class Quota:
    """A lease on so many segments."""

    def __init__(self, segments):
        self.segments = segments

    async def acquire(self, model):
        if not self.segments:
            raise BadInput(f"The quota for {model.name} is spent.")
        self.segments -= 1

    def release(self):
        pass


async def test_a_key_gets_its_own_dictionary_and_the_request_tells_who_spoke():
    logs = RequestLog(key=DESK), RequestLog(key=SHOP)
    async with synthesizer_over(engine := ToneEngine(), is_shared=True) as synthesizer:
        service = ServiceWithDictionaries(synthesizer)
        for log in logs:
            async with service.speaking("Welcome to Acme.", Options(voice="onyx"), log) as stream:
                assert [chunk async for chunk in stream]
    assert engine.texts == ["Welcome to Ack me.", "Welcome to Acme."]
    for request, log in zip(service.made, logs, strict=True):
        assert (request.id, request.caller.key_name) == (log.id, log.key.name)
        assert (request.delivery.voice.id, request.delivery.voice.model) == ("en_male", "svara")
        assert request.report.stats.audio_seconds == pytest.approx(1)


async def test_a_lease_of_its_own_limits_a_request():
    text = WholeText("This is the first sentence.\n\nThis is the second sentence.")
    async with synthesizer_over(engine := ToneEngine()) as synthesizer:
        request = synthesizer.request(text, Options(), caller=Caller(DESK.digest, DESK.name))
        request.lease = Quota(segments=1)
        with pytest.raises(BadInput, match="quota for svara"):
            assert [chunk async for chunk in synthesizer.start(request)]
    assert engine.texts == ["This is the first sentence."]


async def written():
    yield "Hello."


@pytest.mark.parametrize(
    ("is_live", "has_listener", "mode"),
    [
        (True, True, Mode.LIVE_TEXT),
        (False, True, Mode.STREAM),
        (False, False, Mode.FILE),
        (True, False, Mode.FILE),
    ],
)
async def test_every_mode_fills_in_its_requests_report(is_live, has_listener, mode):
    source = open_text(written() if is_live else "Hello.")
    async with synthesizer_over(ToneEngine()) as synthesizer:
        request = synthesizer.request(source, Options(), has_listener=has_listener)
        assert [chunk async for chunk in synthesizer.start(request)]
    assert request.mode is mode
    assert [each.text for each in request.report.segments] == ["Hello."]
