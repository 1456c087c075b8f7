"""From a model to its best decompositions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Ints
from ..decomposition import NO_BLOCK, Decomposition
from ..model import Model
from .judging import Candidate, Judge
from .merging import Budget, Merger, Split
from .partition import partition_splits
from .shapes import RowShapes, Shape, name_stems
from .sharing import sharing_splits

DETECTED = "detected: "
_NO_STRUCTURE = "none of use, so the root bound is the LP's, and HiGHS does the search"
# The entries that the search may visit: so many, and so many times the model's.
_LEAST_WORK, _WORK = 2e6, 9
# A decomposition with this score spares the slower searches.
_GOOD = 0.25
# Names with more stems than this are no classes.
_MOST_STEMS = 40
_MOST_SHOWN = 4

# Some names for classes of rows, and by row which it is of.
Stems = tuple[Sequence[str], Ints]


class Detection:
    """Searches a model's decompositions, in time that is linear in its size.

    Args:
        model: Any.
        stems: The rows' classes, if the names would be slow to tell them.
        is_thorough: Whether to go on once good blocks for compiled solvers are found.

    Attributes:
        candidates: Those with two blocks or more that may be of use, the best first.
    """

    def __init__(
        self, model: Model, stems: Stems | None = None, *, is_thorough: bool = False
    ) -> None:
        self._model = model
        self._shapes = RowShapes(model)
        self._stems = stems or name_stems(model.row_names)
        self._judge = Judge(model, self._shapes)
        self._budget = Budget(_LEAST_WORK + _WORK * model.matrix.nnz)
        self._seen: set[tuple[int, ...]] = set()
        self.candidates: list[Candidate] = []
        for split in self._splits(is_thorough) if model.matrix.nnz else ():
            self._consider(split)
            if self._budget.left < 0:
                break
        if model.matrix.nnz and all(each.score < _GOOD for each in self.candidates):
            for split in partition_splits(model):
                self._consider(split)
        self.candidates.sort(key=lambda each: -each.score)

    def _splits(self, is_thorough: bool) -> Iterator[Split]:
        """The likeliest first, since a large model's budget covers only some."""
        model = self._model
        shapes = self._shapes
        budget = self._budget
        coarse = Merger(model, shapes.with_leaps(shapes.shapes), budget)
        yield from coarse.greedy()
        yield from coarse.seeded()
        if not self._has_compiled():
            # Where nodes have few arcs, their flow rows are of many shapes.
            by_side = Merger(model, shapes.is_equation.astype(np.int64), budget)
            yield from by_side.greedy()
            yield from by_side.seeded()
        if not is_thorough and self._has_compiled():
            return
        yield from sharing_splits(model, shapes, budget)
        signatures = shapes.signatures * len(Shape) + shapes.shapes
        mergers = [coarse, Merger(model, shapes.with_leaps(signatures), budget)]
        yield from mergers[-1].greedy()
        if 1 < len(self._stems[0]) <= _MOST_STEMS:
            mergers.append(Merger(model, self._stems[1], budget))
            yield from mergers[-1].greedy()
        for merger in mergers:
            yield from merger.without_one()
        for merger in mergers[1:]:
            yield from merger.seeded()
        by_length = np.ceil(2 * np.log2(shapes.lengths.clip(min=1))).astype(np.int64)
        mergers.append(Merger(model, by_length, budget))
        yield from mergers[-1].greedy()
        for merger in mergers:
            yield from merger.prefixes()

    def _has_compiled(self) -> bool:
        return any(
            each.score >= _GOOD and {"MIP", "LP"}.isdisjoint(each.solvers)
            for each in self.candidates
        )

    def _consider(self, split: Split) -> None:
        model = self._model
        self._budget.spend(model.rows / 2)
        groups = self._judge.row_groups(split)
        is_dualised = groups == NO_BLOCK
        key = hash(is_dualised.tobytes()), int(split.groups.max())
        if key in self._seen or is_dualised.all():
            return
        self._seen.add(key)
        self._budget.spend(model.rows + model.variables + 10_000)
        candidate = self._judge.candidate(split, groups)
        if candidate.score > 0 and candidate.decomposition.blocks > 1:
            self.candidates.append(candidate)

    def decomposition(self) -> Decomposition:
        """The best, with a name; or if that is of no use, the one without blocks."""
        if not (self.candidates and self.candidates[0].is_useful):
            nothing = np.full(self._model.rows, NO_BLOCK)
            return Decomposition(nothing, DETECTED + _NO_STRUCTURE)
        best = self.candidates[0]
        name = f"{DETECTED}{best.decomposition.blocks:,} blocks, {self.links(best)}"
        return replace(best.decomposition, name=name)

    def links(self, candidate: Candidate) -> str:
        """What ties a candidate's blocks together, in words."""
        dualised = candidate.decomposition.dualised
        count = int(dualised.sum())
        text = f"{count:,} dualised row{'s' * (count != 1)}"
        stems, classes = self._stems
        kinds = [stems[each] for each in np.unique(classes[dualised])]
        if len(stems) == 1 or len(kinds) > _MOST_SHOWN or not all(kinds):
            shapes = map(Shape, np.unique(self._shapes.shapes[dualised]).tolist())
            kinds = [shape.name.lower().replace("_", " ") for shape in shapes]
        text += f" ({', '.join(kinds)})" if kinds else ""
        if shared := candidate.shared:
            text += f", {shared:,} shared variable{'s' * (shared != 1)}"
        return text
