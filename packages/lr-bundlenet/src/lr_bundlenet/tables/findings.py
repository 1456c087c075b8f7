"""What the thesis concludes from its tables, as comparisons of cells."""

from collections.abc import Mapping
from typing import NamedTuple

from ..thesis.baselines import BASELINES
from .cells import Cell


class Finding(NamedTuple):
    """Cells of `tables` in the row or column `better` are under those in `worse`."""

    claim: str
    tables: tuple[str, ...]
    better: str
    worse: tuple[str, ...]

    def tally(self, figures: Mapping[Cell, float | None]) -> tuple[int, int]:
        """In how many of the comparisons that the figures allow it holds; and those."""
        outcomes = []
        for cell, figure in figures.items():
            if cell.table not in self.tables or figure is None:
                continue
            rivals = []
            if cell.row == self.better:
                rivals = [cell._replace(row=name) for name in self.worse]
            elif cell.column == self.better:
                rivals = [cell._replace(column=name) for name in self.worse]
            others = [figures.get(rival) for rival in rivals]
            outcomes += [figure < other for other in others if other is not None]
        return sum(outcomes), len(outcomes)


_DEPTHS = "4.5", "4.6"
_ATTENTIONS = "5.3", "5.4", "5.5", "5.6", "5.7"
FINDINGS = [
    Finding("The GNN beats the LP's duals", ("4.1",), "ours", ("LR(CR)",)),
    Finding("It beats the MLP and k-NN", ("4.1",), "ours", ("LR(MLP)", "LR(k-NN)")),
    Finding("Its start saves iterations", ("4.2",), "ours", ("zero", "CR")),
    Finding("The best of five samples beats one", ("4.3",), "ours", ("-max",)),
    Finding("Adding the LP's duals helps", ("4.3",), "ours", ("-sum",)),
    Finding("The LP's features help", ("4.3",), "ours", ("-cr",)),
    Finding("Sampling helps the GNN", ("4.3",), "ours", ("-sample",)),
    Finding("It carries over to more commodities", ("4.4",), "ours", ("LR(CR)",)),
    Finding("It beats the network of Gasse et al.", _DEPTHS, "ours", ("Gasse",)),
    Finding("It beats that of Nair et al.", _DEPTHS, "ours", ("Nair",)),
    Finding("Five layers beat one", _DEPTHS, "5", ("1",)),
    Finding(
        "The Bundle Network beats the baselines", ("5.2",), "Bundle Network", BASELINES
    ),
    Finding("It beats the learned η", ("5.2",), "Bundle Network", ("learned η",)),
    Finding("A constant η beats the other rules", ("5.2",), "constant", BASELINES[:3]),
    Finding(
        "Softmax does better without sampling",
        _ATTENTIONS,
        "softmax none",
        ("softmax all",),
    ),
    Finding(
        "Sparsemax does better with it",
        _ATTENTIONS,
        "sparsemax all",
        ("sparsemax none",),
    ),
]
