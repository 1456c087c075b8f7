"""Generating units, by dynamic programming with continuous output.

The state of a unit that is on is its output above the minimum, q, and when it started.
The least cost of reaching q is convex and piecewise linear in q (Frangioni and Gentile,
2006; Wuijts et al., 2021). Reserve is min(cap, last q + ramp) − q, so its reward splits
into a convex term in the last q and a linear one in this, and adds nothing to the
state.
"""
