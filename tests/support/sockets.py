"""Talking to the two WebSocket routes."""

import json

REALTIME, STREAM = "/v1/realtime", "/v1/audio/speech/stream"


def send(socket, kind, **fields):
    socket.send(json.dumps({"type": kind, **fields}))


def until(socket, kind):
    """All that arrives, up to and including an event of this kind. Audio has the type "bytes"."""
    seen = []
    while not seen or seen[-1]["type"] != kind:
        message = socket.recv(30)
        seen.append(
            {"type": "bytes", "data": message}
            if isinstance(message, bytes)
            else json.loads(message)
        )
    return seen


def of(seen, kind):
    return [event for event in seen if event["type"] == kind]


def response(text, **fields):
    content = [{"type": "input_text", "text": text}]
    return {"input": [{"type": "message", "role": "user", "content": content}], **fields}
