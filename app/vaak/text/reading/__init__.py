"""Named rules that classify a written token or phrase once, and say it in a language."""
