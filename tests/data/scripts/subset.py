"""Every construct of the script subset."""

import torch
import torch.nn.functional as F


def helper(x):
    return [x**power for power in range(3)]


@torch.jit.script
def subset(x, others: list[torch.Tensor], scale: float = 0.5, count: int = 1, flip: bool = False):
    """Not compiled: a docstring."""
    y: torch.Tensor = 2 - x / 1_000 + 1e-3 * F.relu(others[-1])
    y *= scale / -count
    if (x[0] > 0 and not flip) or count == 3:
        if count:
            return (1 / y).exp()
        y = torch.sub(y, x.sigmoid())
    else:
        pass
    return -y if flip else y
