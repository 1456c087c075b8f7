"""The baseline of Demelas (2025) without convolutions."""

from torch import Tensor, nn

from lr_instances import Problem

from ..graph import Graph
from ..lp_graphs import ROW_SUMMARY, row_summaries
from .parts import Network, mlp


class RowMlp(Network):
    """The baseline LR(MLP), which sees one row at a time.

    A multiplier's deviation from the LP's dual comes from its row's features, and the
    sum of its variables' features.

    Args:
        hidden: The MLP's hidden size.
        as_written: Whether features and deviations are in the problem's own units.
    """

    def __init__(self, hidden: int = 250, as_written: bool = False) -> None:
        super().__init__(hidden=hidden, as_written=as_written)
        self.decode = nn.Sequential(
            mlp(ROW_SUMMARY, hidden, hidden), nn.ReLU(), nn.Linear(hidden, 1)
        )

    def graph(self, problem: Problem) -> Graph:
        return row_summaries(problem, raw=self.settings["as_written"])

    def forward(self, graph: Graph) -> Tensor:
        """Multipliers, of shape (1, multipliers)."""
        beta = 1 if self.settings["as_written"] else 5
        return self.multipliers(graph, self.decode(graph.row_features).T, beta=beta)
