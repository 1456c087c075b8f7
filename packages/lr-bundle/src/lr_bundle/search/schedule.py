"""The search: who works on it, and for what share of the time."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from lr_instances.arrays import Floats
from lr_oracles.clock import now
from lr_oracles.columns import Columns
from lr_oracles.families import lagrangian
from lr_oracles.highs import Workers
from lr_oracles.options import BlockOptions

from ..dual.loop import State
from .branching import Brancher, Node
from .contest import Contest, WatchedDeadline
from .heuristics.neighbourhoods import Neighbourhoods
from .nodes.choice import node_solver
from .nodes.general import GeneralNodes
from .nodes.protocol import Effort
from .pseudo_costs import PseudoCosts
from .splitting import Splitter
from .tree import BestFirst, Deepening, Tree, explore
from .turns import Turn

# The heuristics' least weight, beside one worker on the tree.
_LEAST_HEURISTICS = 0.1
# After these seconds the heuristics weigh so many times as much.
_TRIAL_SECONDS, _LONG_RUN = 1.0, 2.0
# And so many times that, if the tree has closed under this share of the gap.
_HASTE, _STUCK = 4.0, 0.03
# The weight of the heuristics of general models, falling as their last find recedes.
_RESTRICTIONS, _LEAST_RESTRICTIONS = 3.0, 0.2
# How long a worker sleeps when the others hold all the nodes.
_IDLE_SECONDS = 0.0005


class Root(NamedTuple):
    """What is known of the problem to search, as for a minimisation.

    Attributes:
        multipliers, value, mix: The best multipliers, φ there, and the convexified
            solution.
        state: The default method's, to go on from.
        layers: Solutions of all the blocks, one in each column.
    """

    multipliers: Floats | None = None
    value: float = -math.inf
    mix: Floats | None = None
    state: State | None = None
    layers: Columns | None = None


class Search:
    """Branch and bound with its heuristics, on threads that take turns.

    Args:
        contest: The problem, the limits, and whoever else works on it.
        options: How the blocks are solved.

    Attributes:
        incumbent, deadline: The contest's.
    """

    def __init__(self, contest: Contest, options: BlockOptions) -> None:
        self._contest = contest
        self.incumbent = contest.incumbent
        self.milp = contest.incumbent.milp
        self.deadline = contest.deadline
        self._threads = contest.threads
        self._turns = contest.turns
        # One call of a general oracle may take many turns.
        pausing = WatchedDeadline(parent=self.deadline)
        pausing.on_look = self._turns.pause
        self._new_oracle = partial(lagrangian, contest.problem, 1, options, pausing)
        self._oracle = self._new_oracle()
        solver = self._solver = node_solver(self.milp, self._oracle, self.deadline)
        self.incumbent.cap(self._oracle.ceiling())
        self.pseudo_costs = PseudoCosts(solver.integers.weights)
        self._splitter = Splitter(solver.integers.variables, self._oracle.twins())
        self._has_root = threading.Event()
        self._is_exhausted = False
        # The solved root with its values, and a bound on what was fixed away there.
        self._root: tuple[Node, Floats] | None = None
        self._excluded = math.inf
        self.tree: Tree | None = None

    @property
    def nodes(self) -> int:
        return 1 + self.tree.nodes if self.tree else 1

    def brancher(self, *, is_first: bool = False, is_exact: bool = True) -> Brancher:
        """One for a thread. All but the first get a node solver of their own."""
        solver = self._solver
        if not is_first:
            is_general = isinstance(solver, GeneralNodes)
            oracle = self._new_oracle() if is_general else self._oracle
            solver = node_solver(self.milp, oracle, self.deadline)
        shared = self.incumbent, self.pseudo_costs, self._splitter, self.deadline
        return Brancher(solver, *shared, is_exact=is_exact)

    def run(
        self, root: Root, watch: Callable[[], None], helpers: list[Callable[[], None]]
    ) -> None:
        """Search until the gap is closed, or the deadline comes.

        Args:
            root: What is known.
            watch: Called now and then on this thread, with the bound up to date.
            helpers: Further work on the tree, which needs no core here.
        """
        activities: list[Callable[[], None]] = [
            partial(self._lead, root),
            self._improve,
        ]
        activities += [self._follow] * (self._threads - 1) + helpers
        if isinstance(self._solver, GeneralNodes):
            self._contest.start_highs()
            activities.append(partial(self._restrict, root))
            if self._contest.highs:
                self._contest.highs.take_root(
                    self._oracle, root.multipliers, root.value
                )
                activities.append(self._contest.highs.wait)

        def update() -> None:
            self._update_bound()
            watch()

        try:
            Workers(len(activities)).run(activities, self.deadline, update)
        finally:
            self._update_bound()

    def wait_for_tree(self) -> Tree | None:
        """The tree, once its root is solved. None if there is nothing to search."""
        while not (self._has_root.wait(0.05) or self.deadline.passed):
            pass
        return None if self.deadline.passed else self.tree

    def _update_bound(self) -> None:
        if self.tree:
            self._contest.tell_bound(min(self.tree.bound, self._excluded))

    def _lead(self, root: Root) -> None:
        brancher = self.brancher(is_first=True)
        try:
            with self._turns.turn(self._contest.blocks_weight):
                self._solve_root(brancher, root)
        finally:
            self._has_root.set()
        self._branch(brancher)

    def _solve_root(self, brancher: Brancher, known: Root) -> None:
        incumbent = self.incumbent
        solver = brancher.solver
        multipliers = known.multipliers
        if multipliers is None:
            multipliers = self._oracle.start()
        domain, start = solver.root(multipliers, known.mix)
        if known.state and isinstance(solver, GeneralNodes):
            solver.keep_state(start, known.state)
        relaxed = solver.relax(domain, start, incumbent.cutoff, Effort.ROOT)
        self._excluded = relaxed.excluded
        self._contest.tell_bound(min(relaxed.bound, relaxed.excluded))
        is_unbounded = max(known.value, relaxed.bound) == -math.inf
        if relaxed.values is None or relaxed.start is None or is_unbounded:
            return
        root = Node(
            max(known.value, min(relaxed.bound, relaxed.excluded)),
            domain,
            relaxed.start,
        )
        self._root = root, relaxed.values
        if solver.first_room < math.inf:
            self.tree = Deepening(root, incumbent, solver.first_room)
        else:
            self.tree = BestFirst(root, incumbent)

    def _follow(self) -> None:
        if self.wait_for_tree():
            with self._turns.turn():
                brancher = self.brancher()
            self._branch(brancher)

    def _branch(self, brancher: Brancher) -> None:
        tree = self.tree
        while tree and not self.deadline.passed:
            with self._turns.turn() as turn:
                explore(tree, brancher, partial(self._branches_on, turn))
            if tree.is_exhausted:
                self._is_exhausted = True
                self._update_bound()
                return
            time.sleep(_IDLE_SECONDS)

    def _branches_on(self, turn: Turn) -> bool:
        turn.weight = self._contest.blocks_weight
        return turn.goes_on()

    def _improve(self) -> None:
        """Dive and search neighbourhoods, for as long as the tree is searched."""
        tree = self.wait_for_tree()
        if tree is None or self._root is None:
            return
        incumbent = self.incumbent
        rng = np.random.default_rng(1)
        root, values = self._root
        with self._turns.turn() as turn:

            def goes_on() -> bool:
                turn.weight = self._threads * self._heuristics_weight(root.bound)
                turn.weight *= self._contest.blocks_weight
                return turn.goes_on() and not self._is_exhausted

            if not goes_on():
                return
            brancher = self.brancher(is_exact=False)
            if incumbent.values is None:
                solution = brancher.solver.propose(values, root.start, goes_on)
                if solution is not None:
                    incumbent.offer(solution)
            neighbourhoods = Neighbourhoods(root, values, brancher, rng)
            while goes_on():
                neighbourhoods.search(tree.promising(rng.random()), goes_on)

    def _heuristics_weight(self, root_bound: float) -> float:
        """Beside one worker on the tree. It falls as the last solution recedes."""
        incumbent = self.incumbent
        if incumbent.values is None:
            return 1.0
        began = self._turns.began
        weight = (incumbent.found_at - began) / (now() - began)
        if now() - began < _TRIAL_SECONDS:
            return max(weight, _LEAST_HEURISTICS)
        weight *= _LONG_RUN
        # Where the tree hardly moves the bound, only solutions can narrow the gap.
        risen = incumbent.floor - root_bound
        left = incumbent.cost - incumbent.floor
        if risen < _STUCK * left:
            weight *= _HASTE
        return max(weight, _LEAST_HEURISTICS)

    def _restrict(self, root: Root) -> None:
        """The heuristics of general models, each for as long as it may help."""
        from .heuristics.portfolio import search_restrictions

        if root.multipliers is None or root.mix is None or not self.milp.integer.any():
            return
        with self._turns.turn() as turn:
            began = now()

            def goes_on() -> bool:
                # They begin as if they had just found something.
                found_at = self.incumbent.found_by.get(threading.get_ident(), began)
                origin = self._turns.began - 1
                recency = (max(found_at, began) - origin) / (now() - origin)
                turn.weight = max(_RESTRICTIONS * recency**4, _LEAST_RESTRICTIONS)
                if self.incumbent.values is None:
                    turn.weight *= _HASTE
                return turn.goes_on()

            known = root.multipliers, root.mix, root.layers
            limits = self.incumbent, self.deadline, goes_on
            search_restrictions(self._new_oracle, self._oracle.twins(), *known, *limits)
