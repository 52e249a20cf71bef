"""A made-up dialect gets turns, keys and errors by translating them, and does nothing else."""

import json

import pytest
from fastapi import APIRouter, WebSocket
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from tests.support.fakes import ToneEngine, hanging, timed_words
from tests.support.servers import synthesizer_over
from vaak.errors import GenerationFailed
from vaak.server.app import DIALECTS, create_app
from vaak.server.dialect import Dialect
from vaak.server.requests import AudioRequest
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Session
from vaak.server.turns import Turn

router = APIRouter()


class Said(Turn):
    async def send_speech(self, stream):
        async for chunk in stream:
            if chunk.last:
                await self.send({"said": chunk.text})

    async def send_done(self, stream):
        await self.send({"words": [word.text for word in stream.words]})

    async def send_error(self, error):
        await self.send({"failed": str(error)})


class Chat(Session):
    async def handle(self, event):
        if event.get("hush"):
            return await self.send({"hushed": len(await self.turns.cancel())})
        turn = self.turns.being_written(None) or self.turns.open(Said(AudioRequest()))
        turn.send = self.send
        turn.add(event.get("say", ""))
        return getattr(turn, event["then"])()

    async def report(self, error, event):
        await self.send({"refused": str(error)})


@router.websocket("/chat")
async def chat(socket: WebSocket, service: InjectedService):
    async with service._synthesizer:
        await Chat(socket, service).run()


CHAT = Dialect(
    (router,),
    claims=lambda connection: connection.url.path.startswith("/chat"),
    key_of=lambda connection: connection.headers.get("password", ""),
    error_response=lambda error: PlainTextResponse(error.code, 418),
)


def client(play=timed_words):
    service = Service(synthesizer_over(ToneEngine(play), vaak_api_key="open-sesame"))
    return TestClient(create_app(service, (CHAT, *DIALECTS)))


def exchange(play, *messages):
    with client(play).websocket_connect("/chat", headers={"password": "open-sesame"}) as socket:
        for message, answers in messages:
            socket.send_text(json.dumps(message))
            assert [socket.receive_json() for _ in answers] == answers


@pytest.mark.parametrize("opening", ["Ok", "One moment **please**", "It costs 5"])
def test_a_flush_speaks_an_unfinished_sentence_and_the_turn_goes_on(opening):
    said = opening.replace("*", "").replace("5", "five")
    words = [*opening.replace("*", "").split(), "Thank", "you", "kindly."]
    exchange(
        timed_words,
        ({"then": "flush"}, []),
        ({"say": opening, "then": "flush"}, [{"said": said}]),
        ({"say": " Thank you kindly.", "then": "end"}, [{"said": "Thank you kindly."}]),
        ({"hush": False, "then": "flush"}, [{"words": words}]),
    )


def test_cancelling_and_failing():
    exchange(hanging, ({"say": "Hello.", "then": "end"}, []), ({"hush": True}, [{"hushed": 1}]))
    broken = [GenerationFailed("Broken.")]
    exchange(lambda _: broken, ({"say": "Hello.", "then": "end"}, [{"failed": "Broken."}]))


def test_each_dialect_has_its_own_key_and_errors():
    assert client().get("/chat", headers={"authorization": "Bearer open-sesame"}).status_code == 418
    refused = client().get("/v1/models", headers={"password": "open-sesame"})
    assert refused.json()["error"]["code"] == "invalid_api_key"
