"""The LP with a quadratic term, differentiated through its KKT system (Wilder et al.; Amos and Kolter)."""

from typing import Any

import highspy
import numpy as np
import torch
from scipy import linalg
from torch import Tensor, nn

from lr_instances import BlockMilp, InputError, Problem
from lr_instances.arrays import Bools, Floats
from lr_instances.highs import to_highs

from .solvers import as_rows, check_shape, shaped_like

# A constraint whose dual is smaller than this doesn't hold the solution.
_SLACK_DUAL = 1e-8


class SmoothedLp(nn.Module):
    """The x of the problem's LP that minimises ±c·x + gamma·‖x‖², from HiGHS's QP solver.

    That is the projection of ∓c / 2·gamma on the polyhedron. The KKT system then says that a change of the
    costs moves x by its projection on the face that the active constraints leave.
    """

    def __init__(self, problem: Problem, gamma: float = 1.0) -> None:
        super().__init__()
        if not gamma > 0:
            raise InputError(f"gamma must be positive, not {gamma}")
        self._milp = milp = problem if isinstance(problem, BlockMilp) else problem.to_milp()
        self._factor, size = -milp.sense.sign / (2 * gamma), milp.costs.size
        self._highs, self._columns = to_highs(milp, offset=0.0, relax=True), np.arange(size, dtype=np.int32)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMinimize)
        triangle = int(highspy.HessianFormat.kTriangular)
        self._highs.passHessian(size, size, triangle, np.arange(size + 1, dtype=np.int32), self._columns, np.ones(size))
        self._highs.setOptionValue("qp_regularization_value", 0.0)
        self._highs.setOptionValue("qp_iteration_limit", 1000 * (size + milp.dualised.size))

    def forward(self, costs: Tensor) -> Tensor:
        check_shape(costs, self._columns.size)
        solutions: Tensor = _Projection.apply(self._factor * costs, self)
        return solutions

    def project(self, point: Floats) -> tuple[Floats, Bools, Bools]:
        """The nearest point of the polyhedron, with its free variables and its active rows."""
        highs, milp = self._highs, self._milp
        highs.changeColsCost(point.size, self._columns, -point)
        highs.run()
        if (status := highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS ended the QP of {milp.name} as: {highs.modelStatusToString(status)}")
        solution = highs.getSolution()
        free = (np.abs(solution.col_dual) <= _SLACK_DUAL) & (milp.lower < milp.upper)
        active = (np.abs(solution.row_dual) > _SLACK_DUAL) | (milp.row_lower == milp.row_upper)
        return np.array(solution.col_value), free, active

    def along_face(self, vector: Floats, free: Bools, active: Bools) -> Floats:
        normals, result = self._milp.matrix[active][:, free].toarray().T, np.zeros(vector.size)
        basis = linalg.orth(normals) if normals.size else normals
        result[free] = vector[free] - basis @ (basis.T @ vector[free])
        return result


class _Projection(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, points: Tensor, layer: SmoothedLp) -> Tensor:
        ctx.layer, ctx.faces = layer, [layer.project(row) for row in as_rows(points)]
        return shaped_like(points, [face[0] for face in ctx.faces])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        pairs = zip(as_rows(gradients[0]), ctx.faces, strict=True)
        return shaped_like(gradients[0], [ctx.layer.along_face(row, *face[1:]) for row, face in pairs]), None
