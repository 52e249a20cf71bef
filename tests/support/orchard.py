"""A text of twelve sentences that can be told apart, and the options that give each a segment."""

from vaak.options import Options

FRUIT = "mango guava lychee papaya banana melon peach plum fig pear lime date".split()  # noqa: SIM905
ORCHARD = " ".join(f"Today the market has a very fine {name}." for name in FRUIT)
ONE_EACH = Options(chunk_size=50)
