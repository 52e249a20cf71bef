"""The kinds of model that Vaak can run. Each has a `Backend`, which starts its `Engine`."""
