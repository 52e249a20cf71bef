"""PDF: pages become lines, from their text layer or from Tesseract, and lines become prose."""
