"""The flag for a bit rate."""

import re
from argparse import ArgumentParser, ArgumentTypeError


def add_bit_rate(parser: ArgumentParser) -> None:
    parser.add_argument("--bit-rate", type=_bit_rate, metavar="RATE", help="such as 96k")


def _bit_rate(text: str) -> int:
    """64, 64k and 64000 are the same."""
    if (number := re.fullmatch(r"(?i)(\d{1,9}) ?(k|kbps)?", text.strip())) is None:
        raise ArgumentTypeError("write it as 64k")
    return int(number[1]) * (1000 if number[2] or int(number[1]) < 1000 else 1)
