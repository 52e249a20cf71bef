"""Hearing speech back: transcription, and comparing it with what was meant."""
