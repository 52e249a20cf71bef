"""The protocols in which speech is asked for. Each translates to and from turns."""
