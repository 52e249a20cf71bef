"""One SDK makes every one of its dictionary calls, and speaks with what it has stored."""

import sys

import cartesia
import elevenlabs
import sarvamai
from elevenlabs.core import ApiError
from sarvamai.core import ApiError as SarvamError

VENDOR, URL, KEY = sys.argv[1:]
SOCKET_URL, TEXT = URL.replace("http", "ws"), "Acme Zeta."
PLS = b"""<lexicon version="1.0" xmlns="http://www.w3.org/2005/01/pronunciation-lexicon">
<lexeme><grapheme>Acme</grapheme><alias>one</alias></lexeme></lexicon>"""


def is_not_found(call):
    try:
        call()
    except (cartesia.NotFoundError, ApiError, SarvamError) as error:
        return error.status_code == 404
    return False


def with_sarvam():
    place = sarvamai.SarvamAIEnvironment(base=URL, creative=URL, production=SOCKET_URL)
    client = sarvamai.SarvamAI(api_subscription_key=KEY, environment=place)
    store, speech = client.pronunciation_dictionary, client.text_to_speech
    file = b'{"pronunciations": {"en-IN": {"Acme": "one"}, "hi-IN": {"Zeta": "never"}}}'
    named = store.create(file=("words.json", file, "application/json")).dictionary_id
    asked = {"text": TEXT, "language_code": "en-IN", "dict_id": named}
    speech.convert(**asked)
    changed = store.update(dict_id=named, file=b'{"pronunciations": {"en-IN": {"Zeta": "two"}}}')
    expected = {"en-IN": {"Acme": "one", "Zeta": "two"}, "hi-IN": {"Zeta": "never"}}
    assert changed.updated_pronunciations == store.get(named).pronunciations == expected
    list(speech.convert_stream(**asked))
    with client.text_to_speech_streaming.connect(send_completion_event="true") as socket:
        socket.configure("en-IN", "shubh", dict_id=named)
        socket.convert(TEXT)
        socket.flush()
        while (message := socket.recv()).type == "audio":
            pass
        assert message.type == "event"
    assert (store.list().dictionary_count, store.list().dictionaries) == (1, [named])
    assert store.delete(dict_id=named).success
    assert is_not_found(lambda: speech.convert(**asked))


def with_elevenlabs():
    client = elevenlabs.ElevenLabs(api_key=KEY, base_url=URL)
    store = client.pronunciation_dictionaries

    def speak(*located):
        names = ("pronunciation_dictionary_id", "version_id")
        locators = [dict(zip(names, each, strict=False)) for each in located]
        voice = "JBFqnCBsd6RMkjVDRZzb"
        list(
            client.text_to_speech.stream(
                voice, text=TEXT, pronunciation_dictionary_locators=locators
            )
        )

    def alias(written, spoken, **more):
        return {"type": "alias", "string_to_replace": written, "alias": spoken, **more}

    first = store.create_from_file(name="a", file=PLS, description="Ours")
    assert (first.name, first.description, first.version_rules_num) == ("a", "Ours", 1)
    added = store.rules.add(first.id, rules=[alias("ZETA", "two", case_sensitive=False)])
    speak((first.id, first.version_id))
    speak((first.id, added.version_id))
    other = store.create_from_rules(name="b", rules=[alias("Acme", "three"), alias("zeta", "no")])
    speak((other.id,), (first.id,))
    assert store.rules.remove(first.id, rule_strings=["Acme"]).version_rules_num == 1
    rule = {"type": "phoneme", "string_to_replace": "Acme", "phoneme": "AE1 K M IY0"}
    last = store.rules.set(first.id, rules=[rule | {"alphabet": "cmu-arpabet"}])
    found = store.get(first.id)
    assert (found.latest_version_id, found.rules[0].phoneme) == (last.version_id, "AE1 K M IY0")
    assert b"<alias>one</alias>" in b"".join(store.download(first.id, first.version_id))
    page = store.list(page_size=1, sort="name", sort_direction="ascending")
    rest = store.list(cursor=page.next_cursor, sort="name", sort_direction="ascending")
    listed = page.pronunciation_dictionaries + rest.pronunciation_dictionaries
    assert ([each.name for each in listed], page.has_more, rest.has_more) == (
        ["a", "b"],
        True,
        False,
    )
    assert store.update(other.id, name="c", archived=True).archived_time_unix
    assert len(store.list(include_archived=False).pronunciation_dictionaries) == 1
    assert store.create_from_file(name="empty").version_rules_num == 0
    assert is_not_found(lambda: speak(("unknown",)))
    assert is_not_found(lambda: speak((first.id, "unknown")))


def with_cartesia():
    client = cartesia.Cartesia(api_key=KEY, base_url=URL, websocket_base_url=SOCKET_URL)
    store = client.pronunciation_dicts
    items = [
        {"text": "acme", "alias": "one"},
        {"text": "ZETA", "alias": "no", "case_sensitive": True},
    ]
    named = store.create(name="a", items=items).id
    asked = {
        "model_id": "sonic-3",
        "voice": {"mode": "id", "id": "a0e99841-438c-4a64-b679-ae501e7d6091"},
        "output_format": {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000},
        "pronunciation_dict_id": named,
    }
    client.tts.generate(transcript=TEXT, **asked).read()
    store.update(named, items=[{"text": "Zeta", "alias": "two"}])
    assert store.update(named, name="b").name == "b"
    assert [(each.text, each.alias) for each in store.retrieve(named).items] == [("Zeta", "two")]
    list(client.tts.generate_sse(transcript=TEXT, **asked))
    with client.tts.websocket_connect() as socket:
        context = socket.context(**asked)
        context.push(TEXT)
        context.no_more_inputs()
        assert list(context.receive())[-1].type == "done"
    last = [store.create(name=name).id for name in "cd"][-1]
    assert [each.name for each in store.list(limit=2)] == ["b", "c", "d"]
    assert [each.name for each in store.list(limit=1, ending_before=last)] == ["c", "b"]
    store.delete(named)
    assert is_not_found(lambda: client.tts.generate(transcript=TEXT, **asked))


{"sarvam": with_sarvam, "elevenlabs": with_elevenlabs, "cartesia": with_cartesia}[VENDOR]()
