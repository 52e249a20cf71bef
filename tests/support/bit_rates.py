"""Measures compressed audio."""

import io

import av


def bit_rate_of(data):
    """Of its packets, without the container."""
    with av.open(io.BytesIO(data)) as file:
        # The first and last packets' lengths may leave out the codec's delay.
        packets = [each for each in file.demux(audio=0) if each.size][1:-1]
        seconds = sum(each.duration * each.time_base for each in packets)
        return float(8 * sum(each.size for each in packets) / seconds)
