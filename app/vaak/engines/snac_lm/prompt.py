"""The token ids that ask a model for an utterance."""

from __future__ import annotations

import json
from pathlib import Path

from tokenizers import Tokenizer

from vaak.core import Voice
from vaak.engines.snac.frame import Frame
from vaak.engines.snac_lm import ids
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.engines.snac_lm.layouts import LAYOUTS
from vaak.engines.snac_lm.voices import ClonedVoice, PresetVoice
from vaak.errors import BadInput

_ANSWER = [ids.START_OF_AI, ids.START_OF_SPEECH]
_END_OF_ANSWER = [ids.END_OF_SPEECH, ids.END_OF_AI, ids.END_OF_TURN]


class Prompter:
    def __init__(self, tokenizer_file: Path) -> None:
        # Without its added tokens, the tokenizer cannot make a control id of "<custom_token_2>".
        # Its switch for special tokens would not do: these are added, but not special.
        definition = json.loads(tokenizer_file.read_bytes())
        definition.update(added_tokens=[], post_processor=None, truncation=None, padding=None)
        self._tokenizer = Tokenizer.from_str(json.dumps(definition))

    def prompt(self, text: str, voice: Voice, style: str | None = None) -> list[int]:
        if style:
            text = f"{text} <{style}>"
        if voice.reference:
            frames = voice.frames if isinstance(voice, ClonedVoice) else ()
            return self._cloning_prompt(text, voice.reference.transcript, frames)
        assert isinstance(voice, PresetVoice)
        template = LAYOUTS[voice.layout]
        space = " " if template.leading_space else ""
        words = self._encode(f"{space}{voice.speaker}: {text}")
        return [*template.before, *words, *template.after]

    def _cloning_prompt(
        self, text: str, transcript: str | None, frames: tuple[Frame, ...]
    ) -> list[int]:
        """The recording is an earlier answer of the model's. This is the same in every layout."""
        heard = self._turn(transcript) if transcript else []
        example = [*heard, *_ANSWER, *frame_tokens(frames), *_END_OF_ANSWER]
        return [ids.BOS, *example, *self._turn(text), *_ANSWER]

    def _turn(self, text: str) -> list[int]:
        words = self._encode(text)
        return [ids.START_OF_HUMAN, ids.AUDIO, *words, ids.END_OF_HUMAN, ids.END_OF_TURN]

    def _encode(self, text: str) -> list[int]:
        words: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        if max(words, default=0) >= ids.FIRST_CONTROL:
            raise BadInput("The text holds one of the model's control tokens.", param="input")
        return words
