"""A server with a key file, and a way to speak on each of its routes and sockets."""

import json

from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH
from tests.support.signals import tone
from tests.support.sockets import REALTIME, STREAM, response

ONE, TWO = "one-0123456789ab", "two-0123456789ab"
DICTIONARIES = "/v1/audio/dictionaries"
RAW = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000}
ELEVEN = "/v1/text-to-speech/en_female"
ROUTES = [
    *(SPEECH, "/text-to-speech", "/text-to-speech/stream", "/tts/bytes", "/tts/sse"),
    *(ELEVEN + end for end in ("", "/stream", "/with-timestamps", "/stream/with-timestamps")),
    *("/hooks/vapi", "/hooks/jambonz"),
]
SOCKETS = [
    *(STREAM, REALTIME, "/text-to-speech/ws", "/tts/websocket"),
    *(f"{ELEVEN}/stream-input", f"{ELEVEN}/multi-stream-input"),
]


def bearer(key):
    return {"authorization": f"Bearer {key}"}


class Team:
    """Its client has the key `ONE`, whose line ends with `attributes`."""

    def __init__(self, serve, folder, attributes="", engine=None, **settings):
        self.keys, self.engine = folder / "keys", engine or ToneEngine(lambda _: [tone(0.1)])
        self.set(attributes)
        self.server = serve(self.engine, vaak_api_key_file=self.keys, **settings)
        self.http = self.server.http
        self.http.headers.update(bearer(ONE))

    def set(self, attributes):
        self.keys.write_text(f"{ONE} name=one {attributes}\n{TWO} name=two\n")

    def left(self):
        return [each["left"] for each in self.http.get("/v1/audio/quotas").json()["data"]]

    def preview(self, text, key=ONE, **fields):
        return self.http.post(f"{SPEECH}/text", json={"input": text, **fields}, headers=bearer(key))

    def reads(self, text, key=ONE, **fields):
        reply = self.preview(text, key, **fields)
        assert reply.status_code == 200, reply.text
        return " ".join(each["text"] for each in reply.json()["segments"])

    def put(self, name, content, key=ONE):
        return self.http.put(f"{DICTIONARIES}/{name}", content=content, headers=bearer(key))

    def post(self, path, text, dictionary=None, key=ONE):
        body, query = _every_dialects_fields(dictionary) | {"input": text}, {}
        if path == "/hooks/vapi":
            body = {"message": {"text": text, "sampleRate": 8000}}
        if path.startswith("/hooks") and dictionary:
            query = {"dictionaries": dictionary}
        body |= {"text": text, "transcript": text}
        return self.http.post(path, json=body, params=query, headers=bearer(key))

    def talk(self, path, text, dictionary=None, key=ONE):
        """The last message of one utterance, as JSON: its end, or its error."""
        with self.server.socket(path, additional_headers=bearer(key)) as socket:
            for message in _messages(path, text, dictionary):
                socket.send(json.dumps(message))
            while True:
                message = socket.recv(30)
                is_event = isinstance(message, str) and '"audio.done"' not in message
                if is_event and any(end in message for end in _ENDS):
                    return message


_ENDS = ('"error"', '"session.done"', '"response.done"', '"final"', '"isFinal": true', '"done": t')


def _every_dialects_fields(dictionary):
    locators = dictionary and [{"pronunciation_dictionary_id": dictionary}]
    names = ("dictionaries", "dict_id", "pronunciation_dict_id")
    return dict.fromkeys(names, dictionary) | {
        "pronunciation_dictionary_locators": locators,
        "output_format": RAW,
    }


def _messages(path, text, dictionary):
    fields = _every_dialects_fields(dictionary)
    if path == STREAM:
        config = {"type": "session.config", "dictionaries": dictionary}
        return [config, {"type": "input.text", "text": text}, {"type": "input.done"}]
    if path == REALTIME:
        asked = response(text, audio={"output": {"dictionaries": dictionary}})
        return [{"type": "response.create", "response": asked}]
    if path == "/text-to-speech/ws":
        sent = {"type": "text", "data": {"text": text}}
        return [{"type": "config", "data": fields}, sent, {"type": "flush"}]
    if path == "/tts/websocket":
        return [fields | {"transcript": text, "continue": True}, fields | {"transcript": ""}]
    end = {"close_context": True} if "multi" in path else {"text": ""}
    return [fields | {"text": " "}, {"text": text}, end]
