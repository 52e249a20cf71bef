"""Checkpoints in transformers' VITS format, such as MMS-TTS."""
