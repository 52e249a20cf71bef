"""What can be told of a token server's model from its description alone."""

from vaak.cards import Card
from vaak.engines.snac_lm.remote.apis import Served
from vaak.errors import ModelUnavailable

SHORTEST_CONTEXT = 512
# They have the same ids, and so each passes the other's warm-up, and then speaks nonsense.
_LOOK_ALIKES = {"svara": "orpheus", "svara-clone": "orpheus", "orpheus": "svara"}


def check_served(served: Served, card: Card) -> None:
    name, other = served.short_name.lower(), _LOOK_ALIKES.get(card.name)
    if other and other in name and _LOOK_ALIKES[other] not in name:
        raise ModelUnavailable(
            f"serves {served.short_name}, and not {card.name}. Give it {card.name}'s weights, "
            f"or set VAAK_MODEL={other}"
        )
    if served.context_length < SHORTEST_CONTEXT:
        raise ModelUnavailable(
            f"has {served.context_length} tokens of context for a request. It needs at least "
            f"{SHORTEST_CONTEXT}, and 4096 is better"
        )
