"""Miniatures of Indic-Speak and Veena, each with its own tokens and size of vocabulary.

Their prompts are spelt out here, from their makers' code, and not by Vaak's prompter.
"""

import json

import numpy as np

from tests.support.fakes import frames_for
from tests.support.lessons import HINDI, assert_is_lesson, say
from tests.support.miniature import Miniature, add_stray, byte_tokenizer, train

VOCABULARIES = {"indic-speak": 156_960, "veena": 156_951}
KAVYA, AGASTYA, VINAYA, MAITRI = 156940, 156942, 156943, 156944


def indic_speak(speaker, text, style=None):
    manner = [156940, *style.encode(), 156941, 10] if style else []
    body = [156938, *speaker.encode(), 156939, 10, *manner, *text.encode()]
    return [128259, 128000, *body, 128009, 128260, 128261, 128257]


def veena(speaker, text):
    return [128259, speaker, 32, *text.encode(), 128260, 128261, 128257]


# What is asked for, and the prompt that must come of it.
LESSONS = {
    "indic-speak": {
        "female": ((HINDI, "alloy", {}), indic_speak("Kavya", HINDI)),
        "male": ((HINDI, "Amit", {}), indic_speak("Amit", HINDI)),
        "styled": ((HINDI, "Amit", {"style": "tv"}), indic_speak("Amit", HINDI, "TV style news")),
        "stray": (("Good morning.", "alloy", {}), indic_speak("Kavya", "Good morning.")),
    },
    "veena": {
        "female": ((HINDI, "alloy", {}), veena(KAVYA, HINDI)),
        "male": ((HINDI, "agastya", {}), veena(AGASTYA, HINDI)),
        "stray": (("Good morning.", "maitri", {}), veena(MAITRI, "Good morning.")),
    },
}


def build_relative(name, folder, snac, codec):
    """In the lesson "stray", the text's end token comes in the middle of the speech."""
    prompts = {lesson: prompt for lesson, (_, prompt) in LESSONS[name].items()}
    frames = {lesson: frames_for(seed, 4) for seed, lesson in enumerate(prompts)}
    codes = np.concatenate(list(frames.values()))
    assert all(len(set(slot)) == len(slot) for slot in codes.T), "a token has two successors"
    miniature = Miniature(folder / name, codec, snac, b"", prompts, frames)

    def end_early(miniature, embed, head, _chain):
        add_stray(miniature, embed, head, 128009)
        return []

    train(miniature, VOCABULARIES[name], end_early).save_pretrained(miniature.model)
    byte_tokenizer(name).save(str(miniature.model / "tokenizer.json"))
    # A fine-tune may keep its base's claim of tied embeddings, and yet have a head of its own.
    config = miniature.model / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"tie_word_embeddings": True}))
    return miniature


def assert_speaks_its_lessons(server, name, miniature):
    health = server.http.get("/health").json()
    assert (health["model"], health["layout"]) == (name, name)
    for lesson, (asked, _) in LESSONS[name].items():
        assert_is_lesson(say(server, *asked), miniature, lesson)
