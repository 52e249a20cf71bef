"""From markdown, HTML and SSML to words and the events between them."""
