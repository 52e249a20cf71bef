"""The token ids that ask a model for an utterance."""

from __future__ import annotations

import json
from pathlib import Path

from tokenizers import Tokenizer

from vaak.core import Voice
from vaak.engines.snac.frame import Frame
from vaak.engines.snac_lm import ids
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.engines.snac_lm.layouts import LAYOUTS, Template
from vaak.engines.snac_lm.voices import ClonedVoice, PresetVoice
from vaak.errors import BadInput, ModelUnavailable

_ANSWER = [ids.START_OF_AI, ids.START_OF_SPEECH]
_END_OF_ANSWER = [ids.END_OF_SPEECH, ids.END_OF_AI, ids.END_OF_TURN]


class Prompter:
    def __init__(self, tokenizer_file: Path) -> None:
        # Without its added tokens, the tokenizer cannot make a control id of "<custom_token_2>".
        # Its switch for special tokens would not do: these are added, but not special.
        definition = json.loads(tokenizer_file.read_bytes())
        self._added = {each["content"]: each["id"] for each in definition["added_tokens"]}
        definition.update(added_tokens=[], post_processor=None, truncation=None, padding=None)
        self._tokenizer = Tokenizer.from_str(json.dumps(definition))

    def prompt(self, text: str, voice: Voice, style: str | None = None) -> list[int]:
        """`style` is in the model's own words."""
        if voice.reference:
            frames = voice.frames if isinstance(voice, ClonedVoice) else ()
            return self._cloning_prompt(_tagged(text, style), voice.reference.transcript, frames)
        assert isinstance(voice, PresetVoice) and voice.speaker
        template = LAYOUTS[voice.layout]
        body = self._body(template, voice.speaker, text, style)
        return [*template.before, *body, *template.after]

    def _body(self, template: Template, speaker: str, text: str, style: str | None) -> list[int]:
        match template.family:
            case "svara":
                space = " " if template.leading_space else ""
                return self._encode(f"{space}{speaker}: {_tagged(text, style)}")
            case "indic-speak":
                manner = self._field("style", style) if style else []
                return [*self._field("speaker", speaker), *manner, *self._encode(text)]
            case "veena":
                return [self._token(f"<spk_{speaker}>"), *self._encode(f" {_tagged(text, style)}")]

    def _field(self, name: str, value: str) -> list[int]:
        opening, closing = self._token(f"<|{name}>"), self._token(f"<{name}|>")
        return [opening, *self._encode(value), closing, *self._encode("\n")]

    def _token(self, name: str) -> int:
        """An added token. Only a layout or a card names one, and never a caller's text."""
        if name not in self._added:
            raise ModelUnavailable(
                f"The model's tokenizer has no token {name}, which its prompt needs. Check the "
                "card's layout and speakers, VLLM_MODEL and TOKENIZER_MODEL."
            )
        return int(self._added[name])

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


def _tagged(text: str, style: str | None) -> str:
    return f"{text} <{style}>" if style else text
