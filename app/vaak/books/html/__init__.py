"""HTML, which is also what the chapters of an EPUB are, and what documents are turned into."""
