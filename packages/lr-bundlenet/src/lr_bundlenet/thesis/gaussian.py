"""The Gaussian head of the thesis's two networks."""

import torch
from torch import Tensor


def gaussian(parameters: Tensor, samples: bool) -> Tensor:
    """A sample, or else the mean.

    Args:
        parameters: Along the last dimension, the means and then the logarithms of the
            standard deviations.
        samples: Whether to draw.
    """
    means, log_sigmas = parameters.chunk(2, -1)
    if not samples:
        return means
    return means + log_sigmas.clamp(-5, 2).exp() * torch.randn_like(means)
