"""Configuration models, and a study expanded into runs. Imports neither torch nor Numba."""
