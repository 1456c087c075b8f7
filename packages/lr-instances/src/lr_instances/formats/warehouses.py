"""OR-Library's files of capacitated warehouse location."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, floats
from ..names import GridNames
from .numbers import Numbers

if TYPE_CHECKING:
    from ..milp import BlockMilp


def count(sites: float, customers: float) -> float:
    """How many numbers a file holds."""
    return 2 + 2 * sites + customers * (1 + sites)


def parse(numbers: Numbers) -> list["BlockMilp"]:
    """The strong formulation, with a block for each site."""
    sites = numbers.count("sites")
    customers = numbers.count("customers")
    by_site = numbers.table(sites, 2, f"the capacities and costs of {sites} sites")
    what = f"the demands and costs of {customers} customers"
    by_customer = numbers.table(customers, 1 + sites, what)
    numbers.finish()
    places = {
        "capacities": by_site[:, 0],
        "fixed_costs": by_site[:, 1],
        "demands": by_customer[:, 0],
        "costs": by_customer[:, 1:].T,
    }
    with numbers.locating(**places):
        tables = [
            floats(name, numbers.values[own], own.shape, signed=name.endswith("costs"))
            for name, own in places.items()
        ]
    return [_formulation(*tables)]


def _formulation(
    capacities: Floats, fixed_costs: Floats, demands: Floats, costs: Floats
) -> "BlockMilp":
    """share[i, j] of customer j's demand comes from site i, if that is open."""
    from scipy import sparse

    from ..milp import BlockMilp

    sites, customers = costs.shape
    same = sparse.eye_array(sites)
    layout: list[list[Any]] = [
        [sparse.kron(np.ones((1, sites)), sparse.eye_array(customers)), None],
        [sparse.kron(same, demands[None]), sparse.diags_array(-capacities)],
        [sparse.eye_array(costs.size), -sparse.kron(same, np.ones((customers, 1)))],
    ]
    blocks = np.r_[[-1] * customers, 0:sites, np.arange(sites).repeat(customers)]
    is_customer = blocks < 0
    return BlockMilp(
        costs=np.append(costs, fixed_costs),
        matrix=sparse.csr_array(sparse.block_array(layout)),
        row_lower=np.where(is_customer, 1, -np.inf),
        row_upper=1.0 * is_customer,
        lower=np.zeros(costs.size + sites),
        upper=np.ones(costs.size + sites),
        integer=np.arange(costs.size + sites) >= costs.size,
        dualised=is_customer,
        row_blocks=blocks,
        row_names=GridNames(customer=(customers,), capacity=(sites,), link=costs.shape),
        variable_names=GridNames(share=costs.shape, open=(sites,)),
        decomposition_name="a block for each site",
    )
