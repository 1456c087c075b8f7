"""The Lagrangian function of any block-structured MILP."""
