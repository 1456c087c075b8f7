"""The methods by name, and the one that suits an oracle."""

from dataclasses import replace
from typing import NoReturn, Protocol

from lr_instances import InputError
from lr_instances.arrays import Floats
from lr_oracles import Oracle, Proximal

from ..driver import Driver
from ..eta import EtaRule, parse_eta
from .bundle import Bundle
from .cutting_planes import Kelley, TrustRegion
from .primal_dual import PrimalDual
from .subgradient import Adam, Polyak, StepMethod, Subgradient, Volume


class Method(Protocol):
    def search(self, driver: Driver, start: Floats) -> NoReturn:
        """Call the oracle through the driver, first at `start`, until something raises `Stop`."""


METHODS: dict[str, Method] = {
    "bundle": Bundle(),
    "disaggregated": Bundle(groups=64),
    "primal-dual": PrimalDual(),
    "subgradient": Subgradient(),
    "polyak": Polyak(),
    "adam": Adam(),
    "volume": Volume(),
    "kelley": Kelley(),
    "trust-region": TrustRegion(),
}


def choose(method: str | Method, eta: str | float | EtaRule | None, oracle: Oracle) -> tuple[str, Method]:
    """A method's name, and the method with its η set."""
    if method == "auto":
        method = "primal-dual" if eta is None and isinstance(oracle, Proximal) else "disaggregated"
    if not isinstance(method, str):
        return type(method).__name__, _with_eta(method, eta)
    if method not in METHODS:
        raise InputError(f"the method is one of auto, {', '.join(METHODS)}, not {method!r}")
    return method, _with_eta(METHODS[method], eta)


def _with_eta(method: Method, eta: str | float | EtaRule | None) -> Method:
    if eta is None:
        return method
    if isinstance(method, Bundle):
        return replace(method, eta=parse_eta(str(eta)) if isinstance(eta, str | float | int) else eta)
    if not isinstance(method, StepMethod):
        raise InputError(f"{type(method).__name__} has no η")
    try:
        length = float(str(eta))
    except ValueError:
        raise InputError(f"the η of {type(method).__name__} is a number, not {eta!r}") from None
    return replace(method, eta=length)
