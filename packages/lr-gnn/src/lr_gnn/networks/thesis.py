"""The network of Demelas (2025), chapter 4, and the two that it is compared with.

All three read `to_graph`, and differ only in how they encode it.
"""

from abc import abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

from lr_instances import Problem

from ..geometric import HeteroData, scatter
from ..lp_graphs import DOWNWARDS, FEATURES, UPWARDS, to_graph
from .parts import Network, Residual, mlp


class _Probabilistic(Network):
    """Each dualised row gets a Gaussian, whose sample decodes to a deviation.

    The settings are as for `ThesisGnn`.
    """

    def _add_decoder(self) -> None:
        width = self.settings["width"]
        self.decode = mlp(
            width // 2 if self.settings["stochastic"] else width, width, 1
        )

    @abstractmethod
    def encode(self, graph: HeteroData) -> Tensor:
        """The rows' states, of shape (rows, width)."""

    def graph(self, problem: Problem) -> HeteroData:
        use_lp = self.settings.get("use_lp", True)
        return to_graph(problem, use_lp, raw=self.settings["as_written"])

    def bytes_per_entry(self) -> int:
        return int(24 * self.settings["width"] + 8 * self.settings.get("hidden", 0))

    def forward(self, graph: HeteroData) -> Tensor:
        """Multipliers, of shape (samples, multipliers). Training draws one sample."""
        latents = self.encode(graph)[graph["constraint"].dualised][None]
        if self.settings["stochastic"]:
            latents = self._sample(latents)
        base = graph.start * self.settings.get("add_duals", True)
        beta = 1 if self.settings["as_written"] else 5
        return self.multipliers(graph, self.decode(latents)[..., 0], base, beta)

    def _sample(self, states: Tensor) -> Tensor:
        half = self.settings["width"] // 2
        means = states[..., :half]
        sigmas = states[..., -half:].clamp(-5, 2).exp()
        if self.training:
            samples = 1
            generator = None
        else:
            samples = self.settings["samples"]
            # Seeded, so that a prediction repeats.
            generator = torch.Generator(means.device).manual_seed(0)
        shape = (samples, *means.shape[1:])
        noise = torch.randn(shape, generator=generator, device=means.device)
        return means + sigmas * noise


def _as_one_kind(graph: HeteroData) -> tuple[Tensor, tuple[Tensor, Tensor, Tensor]]:
    """The variables and then the rows as nodes, each with 0 for the other's features.

    Returns:
        The features; and the edges' sources, targets and weights, in both directions.
    """
    variables = graph["variable"].x
    rows = graph["constraint"].x
    features = torch.cat(
        [torch.cat([variables, 0 * variables], 1), torch.cat([0 * rows, rows], 1)]
    )
    columns, numbers = graph[UPWARDS].edge_index
    numbers = numbers + len(variables)
    ends = torch.cat([columns, numbers]), torch.cat([numbers, columns])
    return features, (*ends, graph[UPWARDS].edge_attr.repeat(2, 1))


def _heard(
    states: Tensor, sources: Tensor, targets: Tensor, weights: Tensor, how: str
) -> Tensor:
    """By node, the "mean" or the "sum" over its neighbours of weight·state."""
    messages = weights * states.index_select(0, sources)
    heard: Tensor = scatter(messages, targets, 0, len(states), how)
    return heard


class _SymmetricConvolution(nn.Module):
    """D^−½ A D^−½ · states · W, where A holds the entries and D counts neighbours."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width)

    def forward(
        self, states: Tensor, sources: Tensor, targets: Tensor, weights: Tensor
    ) -> Tensor:
        degrees = scatter(torch.ones_like(weights), targets, 0, len(states), "sum")
        norms = degrees.clamp(min=1).rsqrt()
        mixed = _heard(norms * states, sources, targets, weights, "sum")
        result: Tensor = self.linear(norms * mixed)
        return result


class _Convolution(nn.Module):
    """own(state) + heard(the neighbours' states)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width, bias=False)
        self.heard = nn.Linear(width, width)

    def forward(
        self, states: Tensor, sources: Tensor, targets: Tensor, weights: Tensor
    ) -> Tensor:
        means = _heard(states, sources, targets, weights, "mean")
        result: Tensor = self.own(states) + self.heard(means)
        return result


class ThesisGnn(_Probabilistic):
    """Residual graph convolutions give each dualised row a Gaussian.

    A sample of it decodes to the multiplier's deviation from the LP's dual.

    Args:
        width: The size of a node's state. Half is the Gaussian's mean, and half the
            logarithm of its standard deviation.
        hidden: The hidden size of each block's MLP.
        depth: How many blocks of a convolution and an MLP there are.
        dropout: The share of each block's output that training drops.
        samples: How many predictions compete. 1 is the ablation −max.
        add_duals: Whether the deviation is added to the LP's duals. False is −sum.
        use_lp: Whether the LP is solved at all. False is −cr.
        stochastic: Whether the latent is sampled. False is −sample.
        as_written: Whether features and deviations are in the problem's own units, and
            the convolution is the thesis's. Otherwise it averages over the neighbours,
            with weights apart from a node's own.
    """

    def __init__(
        self,
        width: int = 64,
        hidden: int = 128,
        depth: int = 5,
        dropout: float = 0.25,
        samples: int = 5,
        add_duals: bool = True,
        use_lp: bool = True,
        stochastic: bool = True,
        as_written: bool = False,
    ) -> None:
        super().__init__(
            width=width,
            hidden=hidden,
            depth=depth,
            dropout=dropout,
            samples=samples,
            add_duals=add_duals,
            use_lp=use_lp,
            stochastic=stochastic,
            as_written=as_written,
        )
        convolution = _SymmetricConvolution if as_written else _Convolution
        self.embed = mlp(2 * FEATURES, width, width)
        self.convolutions = nn.ModuleList(
            Residual(width, convolution(width), dropout) for _ in range(depth)
        )
        self.mlps = nn.ModuleList(
            Residual(width, mlp(width, hidden, width), dropout) for _ in range(depth)
        )
        self._add_decoder()

    def encode(self, graph: HeteroData) -> Tensor:
        features, edges = _as_one_kind(graph)
        states: Tensor = self.embed(features)
        for convolution, perceptron in zip(self.convolutions, self.mlps, strict=True):
            states = perceptron(convolution(states, *edges))
        return states[len(graph["variable"].x) :]


class _Rival(_Probabilistic):
    """Another paper's encoder, under the thesis's features and decoder."""

    def __init__(
        self,
        width: int = 64,
        depth: int = 5,
        samples: int = 5,
        stochastic: bool = True,
        as_written: bool = False,
    ) -> None:
        super().__init__(
            width=width,
            depth=depth,
            samples=samples,
            stochastic=stochastic,
            as_written=as_written,
        )
        self._pooling = "sum" if as_written else "mean"
        self._add_encoder(width, depth)
        self._add_decoder()

    @abstractmethod
    def _add_encoder(self, width: int, depth: int) -> None:
        """Make the layers that `encode` uses."""


class NairGnn(_Rival):
    """The encoder of Nair et al. (2020). The arguments are as for `ThesisGnn`.

    A layer applies an MLP, adds each node's neighbours to it, and normalises. It reads
    the outputs of all the layers before it, side by side.
    """

    def _add_encoder(self, width: int, depth: int) -> None:
        inputs = [2 * FEATURES + layer * width for layer in range(depth + 1)]
        self.mlps = nn.ModuleList(mlp(size, width, width) for size in inputs[:-1])
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth))
        self.summarise = nn.Linear(inputs[-1], width)

    def encode(self, graph: HeteroData) -> Tensor:
        states, edges = _as_one_kind(graph)
        for perceptron, norm in zip(self.mlps, self.norms, strict=True):
            own = perceptron(states)
            states = torch.cat(
                [states, norm(own + _heard(own, *edges, self._pooling))], 1
            )
        summaries: Tensor = self.summarise(states[len(graph["variable"].x) :])
        return summaries


class _HalfConvolution(nn.Module):
    """target ← update(target, the pooled message(target, source, entry))."""

    def __init__(self, width: int, how: str) -> None:
        super().__init__()
        self._how = how
        self.of_target = nn.Linear(width, width)
        self.of_source = nn.Linear(width, width, bias=False)
        self.of_entry = nn.Linear(1, width, bias=False)
        # The message's last layer is linear, so it can follow the pooling.
        self.message = nn.Linear(width, width)
        self.update = mlp(2 * width, width, width)

    def forward(self, sources: Tensor, targets: Tensor, edges: Any) -> Tensor:
        starts, ends = edges.edge_index
        hidden = self.of_source(sources).index_select(0, starts)
        hidden = hidden + self.of_target(targets).index_select(0, ends)
        hidden = (hidden + self.of_entry(edges.edge_attr)).relu()
        heard = self.message(scatter(hidden, ends, 0, len(targets), self._how))
        updated: Tensor = self.update(torch.cat([targets, heard], 1))
        return updated


class GasseGnn(_Rival):
    """The encoder of Gasse et al. (2019). The arguments are as for `ThesisGnn`.

    A layer passes messages from the rows to the variables and back, with neither
    residual connections nor normalisation. It averages the messages, or `as_written`
    adds them up.
    """

    def _add_encoder(self, width: int, depth: int) -> None:
        self.embed_variables = mlp(FEATURES, width, width)
        self.embed_rows = mlp(FEATURES, width, width)
        self.downwards = nn.ModuleList(
            _HalfConvolution(width, self._pooling) for _ in range(depth)
        )
        self.upwards = nn.ModuleList(
            _HalfConvolution(width, self._pooling) for _ in range(depth)
        )

    def encode(self, graph: HeteroData) -> Tensor:
        variables = self.embed_variables(graph["variable"].x)
        rows: Tensor = self.embed_rows(graph["constraint"].x)
        for down, up in zip(self.downwards, self.upwards, strict=True):
            variables = down(rows, variables, graph[DOWNWARDS])
            rows = up(variables, rows, graph[UPWARDS])
        return rows
