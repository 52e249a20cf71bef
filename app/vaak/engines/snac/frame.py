"""The seven codes of 2,048 samples, in the order in which a model gives them."""

Frame = tuple[int, ...]
