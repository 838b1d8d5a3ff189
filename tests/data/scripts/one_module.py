import torch
from torch import nn

CHANNELS = 2


class Classifier(nn.Module):
    def __init__(self, classes: int = 3):
        super().__init__()
        width = CHANNELS * 4
        self.stem = nn.Sequential(nn.Conv2d(1, CHANNELS, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2))
        self.head = nn.Linear(width, out_features=classes)
        self.scale = 1 / width

    def features(self, x):
        return torch.flatten(self.stem(x), 1)

    def forward(self, x):
        return self.head(self.features(x)) * self.scale
