"""Scripts that make the fitted files in assets/."""
