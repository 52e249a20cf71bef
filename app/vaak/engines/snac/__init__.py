"""The SNAC codec: a streaming decoder, the pool that runs it, and the stock encoder."""
