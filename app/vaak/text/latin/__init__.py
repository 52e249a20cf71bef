"""Indian languages that are typed in Latin letters, and the English among them."""
