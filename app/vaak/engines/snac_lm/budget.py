"""How many tokens a text may take, and so how much text a segment may hold."""

from vaak.engines.snac_lm.ids import FRAME_TOKENS, TOKENS_PER_SECOND
from vaak.engines.snac_lm.sampling import Sampling
from vaak.errors import BadInput

# People say 12 to 16 characters a second. A segment is as long as fits at a leisurely pace.
PLANNED_CHARACTERS_PER_SECOND = 8.5
# Some voices say only 5, so a take is not called babble until it is slower than this.
SLOWEST_CHARACTERS_PER_SECOND = 4
LEAD_SECONDS, SHORTEST_SECONDS = 1, 3
# A digit that was left as typed is a word or more when spoken.
DIGIT_CHARACTERS = 7
# A byte-level tokenizer spends at most this on a character of an Indian script.
TEXT_TOKENS_PER_CHARACTER = 3
FEWEST_CHARACTERS = 10
DEFAULT_MAX_TOKENS = 2048
# Tokens around the text, with a preset's name; for a style's tag; and for a few words.
USUAL_PROMPT, _STYLE_TOKENS, _SHORT_TEXT_TOKENS = 32, 24, 64


def token_budget(text: str) -> int:
    """Whole frames, and one more token to stop with."""
    speaking = _spoken_length(text) / SLOWEST_CHARACTERS_PER_SECOND
    seconds = max(SHORTEST_SECONDS, LEAD_SECONDS + speaking)
    return (int(seconds * TOKENS_PER_SECOND / FRAME_TOKENS) + 1) * FRAME_TOKENS + 1


def longest_part(text: str, tokens: int) -> int:
    """The most characters of such a text that the slowest voice can say in so many tokens."""
    characters = _characters_within(tokens, SLOWEST_CHARACTERS_PER_SECOND)
    return max(FEWEST_CHARACTERS, characters * len(text) // _spoken_length(text))


def _spoken_length(text: str) -> int:
    return len(text) + (DIGIT_CHARACTERS - 1) * sum(map(str.isdigit, text))


def _characters_within(tokens: int, pace: float, text_tokens_per_character: int = 0) -> int:
    spare = tokens - LEAD_SECONDS * TOKENS_PER_SECOND - FRAME_TOKENS - 1
    cost = TOKENS_PER_SECOND / pace + text_tokens_per_character
    return max(FEWEST_CHARACTERS, int(spare / cost))


def segment_limit(sampling: Sampling, prompt_tokens: int, context: int) -> int:
    """The most characters whose speech fits `max_tokens`, and the context after the prompt."""
    max_tokens = sampling.max_tokens or DEFAULT_MAX_TOKENS
    if max_tokens < FRAME_TOKENS:
        raise BadInput("max_tokens: one frame of audio takes 7.", param="max_tokens")
    room = context - prompt_tokens - _STYLE_TOKENS
    needed = token_budget("") + _SHORT_TEXT_TOKENS
    if room < needed:
        raise BadInput(
            f"The reference takes {prompt_tokens} of the model's {context} tokens of context, and "
            f"speaking needs {needed + _STYLE_TOKENS} more. Use a shorter recording or "
            "transcript, or raise VLLM_MAX_MODEL_LEN or the token server's context.",
            param="reference_audio",
            code="context_length_exceeded",
        )
    return min(
        _characters_within(max_tokens, PLANNED_CHARACTERS_PER_SECOND),
        _characters_within(room, PLANNED_CHARACTERS_PER_SECOND, TEXT_TOKENS_PER_CHARACTER),
    )
