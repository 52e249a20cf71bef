"""Books, documents and subtitles, as the scripts that are narrated."""
