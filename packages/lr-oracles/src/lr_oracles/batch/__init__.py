"""Many oracles in one call, on torch tensors. It needs the `torch` extra."""

from .oracle import BatchedOracle

__all__ = ["BatchedOracle"]
