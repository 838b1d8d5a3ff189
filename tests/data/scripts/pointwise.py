import torch


def pointwise(a, b):
    total = a + b
    square = total * total
    squashed = torch.tanh(square * total)
    return square + (squashed + squashed)
