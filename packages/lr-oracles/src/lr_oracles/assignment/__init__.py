"""Generalized assignment with its job rows dualised: a 0-1 knapsack for each agent."""
