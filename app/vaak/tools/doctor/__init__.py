"""Settles on a user's own machine whether a model runs there, and how well it speaks."""
