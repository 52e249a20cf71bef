"""From text to one joined stream of chunks, on any engine."""
