"""Seeded random problems, and datasets of problems."""
