"""Any server with OpenAI's speech route, as an engine."""
