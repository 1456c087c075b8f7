"""The Lagrangian function of unit commitment, and the market at its prices."""
