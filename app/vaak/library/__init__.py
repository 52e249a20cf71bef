"""The public face: `Speaker` and `AsyncSpeaker`."""
