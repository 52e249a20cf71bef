"""Language models that emit SNAC codes: Svara, Orpheus and their fine-tunes."""
