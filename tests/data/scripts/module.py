import torch
from torch import Tensor, nn

WIDTH = 4


def squash(x, by: float = 2):
    return torch.tanh(x / by)


class Block(nn.Module):
    def __init__(self, width, growth=2):
        super().__init__()
        hidden = width * growth
        self.mlp = nn.Sequential(
            nn.Linear(width, hidden),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(hidden, out_features=width, bias=False),
        )
        self.norm = nn.LayerNorm(width, eps=1e-3)
        self.gain = 1 / growth

    def forward(self, x):
        branch = self.mlp(x) * self.gain
        branch += x
        return self.norm(branch)


class Net(nn.Module):
    def __init__(self, classes: int = 3):
        super().__init__()
        self.first = Block(WIDTH)
        self.second = Block(WIDTH, growth=4)
        self.head = nn.Linear(WIDTH, classes)
        self.unused = [print, None]

    def features(self, x: Tensor, is_deep: bool) -> Tensor:
        x = self.first(x)
        if is_deep and not self.training:
            return self.second(x)
        return x

    def forward(self, x: Tensor, is_deep: bool) -> Tensor:
        return squash(self.head(self.features(x, is_deep)))


class Convolutional(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 2, 3, padding=3, bias=False), nn.MaxPool2d(2, 2))
        self.conv = nn.Conv2d(2, 3, kernel_size=2, stride=2, padding=1)
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(3, 2))

    def forward(self, x):
        x = self.conv(self.stem(x))
        return self.head(nn.functional.max_pool2d(x, 2)).flatten()
