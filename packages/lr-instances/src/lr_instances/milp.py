"""A model paired with a decomposition: the view that all families share."""

import copy
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from .arrays import Bools, Floats, Ints, store
from .copies import with_copies
from .decomposition import NO_BLOCK, Decomposition, Memberships
from .first_stage import FirstStage, find_first_stage, with_rows_repeated
from .model import Model
from .names import LazyNames
from .sense import Sense

_MODEL_FIELDS = [each.name for each in fields(Model)]


@dataclass(frozen=True, eq=False, kw_only=True)
class BlockMilp:
    """Any MILP with rows to dualise. It checks and copies its arrays.

        min or max  costs·x + offset
                    row_lower ≤ matrix·x ≤ row_upper
                    lower ≤ x ≤ upper

    One value serves for a whole vector. A bound of 1e20 or more in size stands for
    none. The fields are the very arrays of its two parts, `model` and `decomposition`.

    Attributes:
        costs: Shape (variables,).
        matrix: Sparse or dense, of shape (rows, variables).
        row_lower: Shape (rows,).
        row_upper: Shape (rows,).
        lower: Shape (variables,).
        upper: Shape (variables,).
        integer: Whether each variable takes whole values only.
        dualised: A mask of the rows, or their indices. It is kept as a mask.
        row_blocks: By row, its block's label. By default the blocks are the connected
            components of the rows that are not dualised. It is kept with the blocks
            numbered from 0 in the order of their labels, and −1 for a dualised row.
        sense: "min" or "max".
        offset: The objective's constant.
        row_names: By default r_1, r_2, …
        variable_names: By default x_1, x_2, …
        name, decomposition_name: What results call the problem, and its blocks.

    Raises:
        InputError: With the field and the entry, if one is bad.
    """

    # Fingerprints depend on the names and the order of the fields.
    costs: Floats
    matrix: sparse.csr_array
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    dualised: Bools
    row_blocks: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    sense: Sense = Sense.MIN
    offset: float = 0.0
    row_names: Sequence[str] = ()
    variable_names: Sequence[str] = ()
    name: str = "milp"
    decomposition_name: str = ""

    def __post_init__(self) -> None:
        # Making the two parts checks the fields, which their arrays then replace.
        self._store_parts(self.model, self.decomposition)

    @classmethod
    def from_parts(
        cls, model: Model, decomposition: Decomposition, name: str = "milp"
    ) -> Self:
        """Pair a model with a decomposition. Neither is checked or copied again.

        Args:
            model: It may be paired with any number of decompositions.
            decomposition: One with as many rows as the model.
            name: What results call the problem.
        """
        decomposition.check_fits(model)
        milp = cls.__new__(cls)
        milp._store_parts(model, decomposition)
        store(milp, name=name)
        return milp

    def within(self, lower: Floats, upper: Floats) -> "BlockMilp":
        """The same problem under other bounds, which are neither checked nor copied."""
        model = copy.copy(self.model)
        store(model, lower=lower, upper=upper)
        milp = BlockMilp.from_parts(model, self.decomposition, self.name)
        store(milp, _memberships=self._memberships, _first_stage=self._first_stage)
        return milp

    def _store_parts(self, model: Model, decomposition: Decomposition) -> None:
        store(
            self,
            **_model_fields(model),
            dualised=decomposition.dualised,
            row_blocks=decomposition.row_blocks,
            model=model,
            decomposition=decomposition,
            decomposition_name=decomposition.name,
        )

    @cached_property
    def model(self) -> Model:
        """The MILP alone, without its blocks."""
        return Model(**_model_fields(self))

    @cached_property
    def decomposition(self) -> Decomposition:
        """The dualised rows and the blocks."""
        found = Decomposition.from_rows(self.model, self.dualised, self.row_blocks)
        return replace(found, name=self.decomposition_name)

    @cached_property
    def _memberships(self) -> Memberships:
        return self.decomposition.memberships(self.model)

    @property
    def blocks(self) -> int:
        """The number of blocks."""
        return self.decomposition.blocks

    @property
    def variable_blocks(self) -> Ints:
        """By variable, the first block that holds it, or −1."""
        return self._memberships.first_blocks

    @property
    def multiplier_names(self) -> list[str]:
        """The names of the dualised rows, then those of the rows that tie copies."""
        milp = self.to_milp()
        if isinstance(milp.row_names, LazyNames):
            return [
                milp.row_names[row] for row in np.flatnonzero(milp.dualised).tolist()
            ]
        # Names may be spelt in turn, so stop at the last one that is needed.
        dualised = np.trim_zeros(milp.dualised, "b")
        return list(itertools.compress(milp.row_names, dualised.tolist()))

    @property
    def entries(self) -> int:
        """The number of nonzeros in the matrix."""
        return self.matrix.nnz

    def cost_unit(self) -> float:
        """A power of two near the size of the smaller nonzero costs, or else 1."""
        return self.model.cost_unit()

    def describe(self) -> dict[str, str | int]:
        """The family, and how many rows and variables lie where."""
        dualised = int(self.dualised.sum())
        in_several = np.unique(self._memberships.shared_variables).size
        in_none = int((self.variable_blocks == NO_BLOCK).sum())
        source = self.decomposition_name
        return {
            "family": "block MILP",
            **({"decomposition": source} if source else {}),
            "blocks": self.blocks,
            "rows": self.model.rows,
            "dualised rows": dualised,
            "rows in blocks": self.model.rows - dualised,
            "variables": self.model.variables,
            "variables in one block": self.model.variables - in_several - in_none,
            "variables in several blocks": in_several,
            "variables in no block": in_none,
            "integer variables": int(self.integer.sum()),
        }

    @cached_property
    def _first_stage(self) -> FirstStage | None:
        return find_first_stage(self.model, self.decomposition, self._memberships)

    @property
    def first_stage(self) -> Ints:
        """If the blocks are scenarios, the variables that are decided before them."""
        if (stage := self._first_stage) is None:
            return np.empty(0, np.int64)
        return np.unique(stage.originals[stage.holds])

    @cached_property
    def _split(self) -> tuple["BlockMilp | None", Ints]:
        """`to_milp()` unless it is this problem, and what each of its copies is of."""
        parts = self.model, self.decomposition
        memberships = self._memberships
        stage = self._first_stage
        repeated = stage and with_rows_repeated(*parts, self.variable_blocks, stage)
        if repeated:
            parts = repeated
            memberships = parts[1].memberships(parts[0])
        if memberships.shared_variables.size:
            parts = with_copies(*parts, memberships)
        is_same = parts[0] is self.model
        split = None if is_same else BlockMilp.from_parts(*parts, name=self.name)
        return split, memberships.shared_variables

    @property
    def originals(self) -> Ints:
        """By variable of `to_milp()`, the one of this problem that it is or copies."""
        return np.append(np.arange(self.costs.size), self._split[1])

    def to_milp(self) -> "BlockMilp":
        """This problem, with each shared variable copied into its later blocks.

        The copies come after the variables, and the dualised rows copy − original = 0
        after the rows. If the blocks are scenarios, the first stage's dualised rows
        are first repeated in each. If nothing changes, it is the problem itself.
        """
        return self._split[0] or self


def _model_fields(source: Model | BlockMilp) -> dict[str, Any]:
    return {name: getattr(source, name) for name in _MODEL_FIELDS}
