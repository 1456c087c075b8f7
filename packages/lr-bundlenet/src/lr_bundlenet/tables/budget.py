"""How much of the thesis's effort a run spends."""

from dataclasses import astuple, dataclass

from lr_instances import InputError


@dataclass(frozen=True)
class Budget:
    """The thesis's own settings are a `shrink` and a `haste` of 1, and 200 problems.

    Attributes:
        seconds: The training time of each network.
        shrink: What the thesis's widths are divided by.
        haste: What its learning rates are multiplied by.
        problems: How many of each set are tested on, and how many η₀ is tuned on.
    """

    seconds: float = 100.0
    shrink: int = 8
    haste: float = 30.0
    problems: int = 20

    def __post_init__(self) -> None:
        if not all(0 < each < 1e9 for each in astuple(self)):
            raise InputError("seconds, shrink, haste and problems must be positive")

    def width(self, published: int) -> int:
        """A layer's size, for the one in the thesis."""
        return max(published // self.shrink, 2)
