"""The notations in which documents keep equations, as LaTeX."""
