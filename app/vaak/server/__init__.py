"""HTTP and WebSockets: thin code over the synthesizer."""
