"""Plain functions on NumPy and Arrow arrays. Nothing here knows of Beam or of files."""
