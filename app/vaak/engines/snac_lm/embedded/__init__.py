"""Tokens from a vLLM engine inside this process."""
