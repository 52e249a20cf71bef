"""How many tokens a text may take, and so how much text a segment may hold."""

from vaak.engines.snac_lm.ids import SLOTS, TOKENS_PER_SECOND

# People say 12 to 16 characters a second, so a take that needs more than this is babbling.
SLOWEST_CHARACTERS_PER_SECOND = 8.5
LEAD_SECONDS, SHORTEST_SECONDS = 1, 3
# A digit that was left as typed is a word or more when spoken.
DIGIT_CHARACTERS = 7
# A byte-level tokenizer spends at most this on a character of an Indian script.
TEXT_TOKENS_PER_CHARACTER = 3
FEWEST_CHARACTERS = 10


def token_budget(text: str) -> int:
    """Whole frames, and one more token to stop with."""
    characters = len(text) + (DIGIT_CHARACTERS - 1) * sum(map(str.isdigit, text))
    seconds = max(SHORTEST_SECONDS, LEAD_SECONDS + characters / SLOWEST_CHARACTERS_PER_SECOND)
    return (int(seconds * TOKENS_PER_SECOND / SLOTS) + 1) * SLOTS + 1


def characters_within(tokens: int, text_tokens_per_character: int = 0) -> int:
    spare = tokens - LEAD_SECONDS * TOKENS_PER_SECOND - SLOTS - 1
    cost = TOKENS_PER_SECOND / SLOWEST_CHARACTERS_PER_SECOND + text_tokens_per_character
    return max(FEWEST_CHARACTERS, int(spare / cost))
