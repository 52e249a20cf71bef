"""Equations in LaTeX, as the words that a teacher would say."""
