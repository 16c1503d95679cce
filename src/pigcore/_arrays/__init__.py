"""Many games as NumPy arrays, for `batch` and for the vector environment."""
