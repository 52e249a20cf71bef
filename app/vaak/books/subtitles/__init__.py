"""SRT and WebVTT files, as the words that are to be dubbed."""
