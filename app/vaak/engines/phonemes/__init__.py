"""From text to the phonemes that a CPU voice takes."""
