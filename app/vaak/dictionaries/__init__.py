"""Pronunciation dictionaries that belong to a key: their entries, their files and their store."""
