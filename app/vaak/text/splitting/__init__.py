"""From words to sentences, and from sentences to segments."""
