"""Benchmarks that ship with the command, so that users can size their own machines."""
