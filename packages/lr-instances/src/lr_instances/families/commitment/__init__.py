"""Unit commitment: its data, and its MILP."""
