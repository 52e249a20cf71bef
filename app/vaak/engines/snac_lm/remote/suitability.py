"""What can be told of a token server's model from its description alone."""

import re

from vaak.cards import Card
from vaak.engines.snac_lm.remote.apis import Served
from vaak.errors import ModelUnavailable

SHORTEST_CONTEXT = 512
# They have the same codes, and so one may pass another's warm-up, and then speak nonsense.
_LOOK_ALIKES = {
    "svara": "svara",
    "orpheus": "orpheus",
    "indic-speak": "indic.?speak",
    "veena": "(?<![a-z])veena",
}


def check_served(served: Served, card: Card) -> None:
    own, name = card.name.removesuffix("-clone"), served.short_name.lower()
    named = [model for model, pattern in _LOOK_ALIKES.items() if re.search(pattern, name)]
    if own in _LOOK_ALIKES and named and own not in named:
        raise ModelUnavailable(
            f"serves {served.short_name}, and not {card.name}. Give it {card.name}'s weights, "
            f"or set VAAK_MODEL={named[0]}"
        )
    if served.context_length < SHORTEST_CONTEXT:
        raise ModelUnavailable(
            f"has {served.context_length} tokens of context for a request. It needs at least "
            f"{SHORTEST_CONTEXT}, and 4096 is better"
        )
