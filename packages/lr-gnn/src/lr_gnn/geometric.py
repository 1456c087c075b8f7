"""torch-geometric, whose import warns of a torch function that it uses and that we don't."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import GraphConv

__all__ = ["Batch", "Data", "GraphConv"]
