"""The engine for any model whose code blocks: it is run in threads, a piece at a time."""
