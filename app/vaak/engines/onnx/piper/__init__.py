"""Piper: its graph, cut so that it streams, and its voices."""
