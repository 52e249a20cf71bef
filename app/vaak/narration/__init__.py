"""A whole script as one audio file: resumable, level, and checked by ear."""
