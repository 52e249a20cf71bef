"""Kokoro: its graph, rewritten to run faster, and its voices."""
