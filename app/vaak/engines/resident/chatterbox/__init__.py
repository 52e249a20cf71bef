"""Resemble AI's multilingual Chatterbox."""
