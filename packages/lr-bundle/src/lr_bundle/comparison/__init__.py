"""Comparing methods and starts over many problems."""
