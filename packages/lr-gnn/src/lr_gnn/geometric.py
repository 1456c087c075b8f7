"""What we take from torch-geometric.

It is slow to load, so `Corrector` predicts without it. None of it rests on
`MessagePassing`, which fails on some versions of Python.
"""

import warnings
from typing import Any

# It calls parts of torch that are deprecated, which no user can help.
with warnings.catch_warnings(action="ignore"):
    from torch_geometric.data import Batch, Data, HeteroData
    from torch_geometric.loader import DataLoader
    from torch_geometric.utils import scatter

from .graph import Graph

__all__ = ["Batch", "DataLoader", "HeteroData", "as_data", "scatter"]


class _GraphData(Data):  # type: ignore[misc]
    """The fields of a `Graph`, which a batch shifts as their names say."""

    def __inc__(self, key: str, *_: Any, **__: Any) -> int:
        nodes = key.rpartition("_")[2] + "_features"
        return len(self[nodes]) if nodes in self else 0

    def __cat_dim__(self, *_: Any, **__: Any) -> int:
        return 0


def as_data(graph: Any) -> Any:
    """A network's input in a form that torch-geometric batches."""
    return _GraphData(**vars(graph), num_nodes=0) if isinstance(graph, Graph) else graph
