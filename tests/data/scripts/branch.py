from torch import Tensor


def branch(flags: list[Tensor], y: Tensor):
    level = flags[0].item()
    if level > 2:
        return y + level + 1
    elif level < 1:
        return y
    else:
        return y + level
