"""Rules for η, the bundle's proximal parameter: a larger η trusts the model further."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from lr_instances import InputError


class Step(NamedTuple):
    """One iteration of the bundle method, in scaled units.

    The trial point was centre + η·z, where z is the aggregate subgradient, and g is
    the subgradient that the oracle gave there.

    Attributes:
        eta: The η of this step.
        eta_star: A far larger η than has lately worked.
        serious: Whether the centre moved to the trial point.
        gain: φ at the trial point, less φ at the centre.
        aggregate_error: The aggregate cut's linearisation error at the centre.
        zz, zg, gg: The products z·z, z·g and g·g.
    """

    eta: float
    eta_star: float
    serious: bool
    gain: float
    aggregate_error: float
    zz: float
    zg: float
    gg: float

    @property
    def predicted(self) -> float:
        """The gain that the model promised."""
        return self.aggregate_error + self.eta * self.zz

    @property
    def linearisation_error(self) -> float:
        """How far the new cut lies above φ at the centre."""
        return self.gain - self.eta * self.zg


class EtaRule(Protocol):
    """Anything that the bundle method can ask for its η."""

    def begin(self, eta: float) -> tuple[float, Callable[[Step], float]]:
        """Start a search.

        Args:
            eta: The η that would give a first step of length 1.

        Returns:
            The first η, and a function from each step to the next step's η.
        """


class LongTerm(StrEnum):
    """What the stage of the search permits."""

    CONSTANT = "constant"
    NONE = "none"
    SOFT = "soft"
    HARD = "hard"
    BALANCING = "balancing"


class ShortTerm(StrEnum):
    """What one step proposes."""

    PLAIN = "plain"
    PREDICTED = "predicted"
    SLOPE = "slope"
    INTERSECTION = "intersection"
    REVERSAL = "reversal"


@dataclass(frozen=True)
class EtaStrategy:
    """The classical rule, in three levels.

    The long-term level may forbid or force a change. The middle one waits for several
    steps of one kind in a row at the same η. The short-term one proposes the new value.

    Attributes:
        long_term, short_term: The rules of those levels.
        initial: The first step's length, as the root mean square over the multipliers
            in the oracle's units.
        increase, decrease: The largest and the smallest factor of one change.
        serious_steps, null_steps: How many in a row the middle level waits for.
        threshold: The long-term level's m̃.
        span: η stays within this factor of the first η, either way.
        earned: A serious step raises η only if it gained at least this share of what
            the model predicted.
        eta_star: A fixed η* for the long-term level, in the units of `initial`. By
            default it is 100 times the η of the last serious step.
    """

    long_term: LongTerm = LongTerm.SOFT
    short_term: ShortTerm = ShortTerm.SLOPE
    initial: float = 0.25
    increase: float = 4.0
    decrease: float = 0.3
    serious_steps: int = 1
    null_steps: int = 15
    threshold: float = 0.01
    span: float = 1e24
    earned: float = 0.0
    eta_star: float | None = None

    def __post_init__(self) -> None:
        for name, levels in ("long_term", LongTerm), ("short_term", ShortTerm):
            level = getattr(self, name)
            if level not in list(levels):
                raise InputError(f"{name} is one of {', '.join(levels)}, not {level!r}")
        if not 0 < self.initial < math.inf:
            raise InputError(f"η must be positive and finite, not {self.initial}")
        if self.eta_star is not None and not 0 < self.eta_star < math.inf:
            raise InputError(f"η* must be positive and finite, not {self.eta_star}")
        are_factors_valid = 0 < self.decrease <= 1 <= self.increase
        if not (are_factors_valid and 0 <= self.threshold < 1 <= self.span):
            raise InputError(
                "an η strategy needs 0 < decrease ≤ 1 ≤ increase "
                "and 0 ≤ threshold < 1 ≤ span"
            )
        if not 0 <= self.earned < 1:
            raise InputError(f"earned is a share from 0 to below 1, not {self.earned}")
        if min(self.serious_steps, self.null_steps) < 1:
            raise InputError("serious_steps and null_steps must be at least 1")

    def begin(self, eta: float) -> tuple[float, Callable[[Step], float]]:
        """See `EtaRule`."""
        first = self.initial * eta
        # The serious steps in a row at this η if positive, the null steps if negative.
        streak = 0

        def next_eta(step: Step) -> float:
            nonlocal streak
            if self.long_term == LongTerm.CONSTANT:
                return first
            if self.eta_star is not None:
                step = step._replace(eta_star=self.eta_star * eta)
            streak = max(streak, 0) + 1 if step.serious else min(streak, 0) - 1
            factor = self._factor(step, streak)
            if factor != 1:
                streak = 0
            return min(max(step.eta * factor, first / self.span), first * self.span)

        return first, next_eta

    def _factor(self, step: Step, streak: int) -> float:
        """What η is multiplied by, once all three levels have had their say."""
        # A step with η* would be predicted to gain the aggregate error plus this.
        long_term_gain = step.eta_star * step.zz
        error = step.aggregate_error
        predicts_little = step.predicted < self.threshold * (error + long_term_gain)
        is_balancing = self.long_term == LongTerm.BALANCING
        if predicts_little and self.long_term == LongTerm.HARD:
            return self.increase

        if streak >= self.serious_steps:
            if step.gain < self.earned * step.predicted:
                return 1.0
            if is_balancing and long_term_gain / 2 <= self.threshold * error:
                return 1.0
            return min(max(self._proposal(step), 1.0), self.increase)

        if -streak >= self.null_steps:
            if predicts_little and self.long_term == LongTerm.SOFT:
                return 1.0
            if is_balancing and self.threshold * long_term_gain / 2 >= error:
                return 1.0
            return max(min(self._proposal(step), 1.0), self.decrease)
        return 1.0

    def _proposal(self, step: Step) -> float:
        """The factor that would have reached the top of a curve fitted to the step."""
        error = step.linearisation_error
        match self.short_term:
            case ShortTerm.PREDICTED:
                # A parabola that leaves the centre at the model's slope.
                numerator = step.predicted
                denominator = 2 * (step.predicted - step.gain)
            case ShortTerm.SLOPE:
                # A parabola that meets the trial point at the new cut's slope.
                numerator = error + step.gain
                denominator = 2 * error
            case ShortTerm.INTERSECTION:
                # Where the model's line meets the new cut.
                numerator = error
                denominator = step.predicted - step.eta * step.zg
            case ShortTerm.REVERSAL:
                # 1 + q·z / ‖q‖², for the change of slope q = z − g.
                denominator = step.zz - 2 * step.zg + step.gg
                numerator = denominator + step.zz - step.zg
            case _:
                return self.increase if step.serious else self.decrease
        return numerator / denominator if denominator > 0 else math.inf


def parse_eta(text: str) -> EtaStrategy:
    """Read an η rule, such as "hard", "soft:reversal:2" or "0.5".

    Args:
        text: A long-term name, a short-term name and a first step, each optional,
            joined by colons. A number alone is a constant η.
    """
    words = text.lower().split(":")
    long_terms = [LongTerm(word) for word in words if word in list(LongTerm)]
    short_terms = [ShortTerm(word) for word in words if word in list(ShortTerm)]
    advice = (
        f"eta is [{'|'.join(LongTerm)}][:{'|'.join(ShortTerm)}][:NUMBER], not {text!r}"
    )
    try:
        numbers = [float(word) for word in words if word not in [*LongTerm, *ShortTerm]]
    except ValueError:
        raise InputError(advice) from None
    if max(len(long_terms), len(short_terms), len(numbers)) > 1:
        raise InputError(advice)
    default_long_term = EtaStrategy.long_term if short_terms else LongTerm.CONSTANT
    return EtaStrategy(
        long_term=long_terms[0] if long_terms else default_long_term,
        short_term=short_terms[0] if short_terms else EtaStrategy.short_term,
        initial=numbers[0] if numbers else EtaStrategy.initial,
    )
