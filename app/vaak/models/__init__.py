"""The models of one process, and which of them speaks for a voice."""
