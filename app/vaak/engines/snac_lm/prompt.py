"""The token ids that ask a model for an utterance."""

from __future__ import annotations

import json
from pathlib import Path

from tokenizers import Tokenizer

from vaak.cards import Layout
from vaak.core import Voice
from vaak.engines.snac_lm import ids
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.errors import BadInput

_ANSWER = [ids.START_OF_AI, ids.START_OF_SPEECH]
_END_OF_ANSWER = [ids.END_OF_SPEECH, ids.END_OF_AI, ids.END_OF_TURN]


class Prompter:
    def __init__(self, tokenizer_file: Path, layout: Layout) -> None:
        # Without its added tokens, the tokenizer cannot make a control id of "<custom_token_2>".
        # Its switch for special tokens would not do: these are added, but not special.
        definition = json.loads(tokenizer_file.read_bytes())
        definition.update(added_tokens=[], post_processor=None, truncation=None, padding=None)
        self._tokenizer = Tokenizer.from_str(json.dumps(definition))
        self._layout = layout

    def prompt(self, text: str, voice: Voice, style: str | None = None) -> list[int]:
        if style:
            text = f"{text} <{style}>"
        if reference := voice.reference:
            heard = self._turn(reference.transcript) if reference.transcript else []
            example = [*heard, *_ANSWER, *frame_tokens(reference.frames), *_END_OF_ANSWER]
            return [ids.BOS, *example, *self._turn(text), *_ANSWER]
        text = f"{voice.speaker}: {text}"
        if self._layout == "svara":
            return [ids.BOS, *self._turn(text), *_ANSWER]
        words = self._encode(text)
        return [ids.START_OF_HUMAN, ids.BOS, *words, ids.END_OF_TURN, ids.END_OF_HUMAN, *_ANSWER]

    def _turn(self, text: str) -> list[int]:
        words = self._encode(text)
        return [ids.START_OF_HUMAN, ids.AUDIO, *words, ids.END_OF_HUMAN, ids.END_OF_TURN]

    def _encode(self, text: str) -> list[int]:
        words: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        if max(words, default=0) >= ids.FIRST_CONTROL:
            raise BadInput("The text holds one of the model's control tokens.", param="input")
        return words
