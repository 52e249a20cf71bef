"""Models that run their makers' own package, in a process and an environment of their own."""
