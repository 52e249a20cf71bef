"""EPUB: the documents of its spine, in order, and its chapters from its contents."""
