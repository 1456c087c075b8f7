"""A network of your own, from torch-geometric's stock layers."""

from torch import nn
from torch_geometric.nn import SAGEConv

import lr_gnn


class Sage(lr_gnn.Network):
    def __init__(self, width: int = 32):
        super().__init__(width=width)
        self.down = SAGEConv((4, 4), width)
        self.up = SAGEConv((width, 4), width)
        self.decode = nn.Linear(width, 1)

    def forward(self, graph):
        rows = graph["constraint"]
        variables = self.down((rows.x, graph["variable"].x), graph["has"].edge_index)
        states = self.up((variables.relu(), rows.x), graph["in"].edge_index).relu()
        return self.multipliers(graph, self.decode(states[rows.dualised])[:, 0])
