"""Tokens from a server outside this process: llama-server, or `vllm serve`."""
