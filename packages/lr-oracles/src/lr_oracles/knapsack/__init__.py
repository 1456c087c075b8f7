"""Continuous and 0-1 knapsacks, for any non-negative real weights."""
