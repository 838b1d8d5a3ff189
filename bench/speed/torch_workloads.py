"""The workloads in PyTorch, at tracebench's sizes. Prints the median step, as tracebench does."""

import argparse
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


class SimpleNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fc1, self.fc2, self.fc3 = nn.Linear(10, 50), nn.Linear(50, 20), nn.Linear(20, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc3(self.fc2(self.fc1(x).relu()).relu())


class LeNet(nn.Module):
    def __init__(self, size: int = 32, channels: int = 1, dropout: float = 0.1) -> None:
        super().__init__()
        pooled = ((size - 4) // 2 - 4) // 2
        self.dropout = nn.Dropout(dropout)
        self.conv1, self.conv2 = nn.Conv2d(channels, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(16 * pooled**2, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x: Tensor) -> Tensor:
        x = functional.max_pool2d(self.conv1(self.dropout(x)).relu(), 2)
        x = functional.max_pool2d(self.conv2(x).relu(), 2)
        return self.fc3(self.fc2(self.fc1(x.flatten(1)).relu()).relu())


class EncoderLayer(nn.Module):
    def __init__(self, width: int = 512, heads: int = 8, hidden: int = 2048, is_fused: bool = True) -> None:
        super().__init__()
        self.is_fused = is_fused
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.fc1, self.fc2 = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def attend(self, x: Tensor) -> Tensor:
        """Spelled out for torch.compile, which makes something far slower of the module's own forward."""
        layer = self.attention
        if not (self.is_fused and torch.compiler.is_compiling()):
            return layer(x, x, x, need_weights=not self.is_fused)[0]
        packed = functional.linear(x, layer.in_proj_weight, layer.in_proj_bias)
        query, key, value = packed.unflatten(-1, (3, layer.num_heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value)
        return layer.out_proj(mixed.transpose(1, 2).flatten(2))

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm1(x + self.attend(x))
        return self.norm2(x + self.fc2(self.fc1(x).relu()))


def loss_of(output: Tensor, target: Tensor) -> Tensor:
    return (functional.mse_loss if target.is_floating_point() else functional.cross_entropy)(output, target)


def training_step(
    model: nn.Module, x: Tensor, target: Tensor, rate: float, is_captured: bool = False
) -> Callable[[], Tensor]:
    optimizer = torch.optim.Adam(
        model.parameters(), lr=rate, capturable=is_captured, fused=is_captured or None
    )

    def step() -> Tensor:
        optimizer.zero_grad()
        loss = loss_of(model(x), target)
        loss.backward()
        optimizer.step()
        return loss

    return step


def inference_step(
    is_fused: bool, is_on_gpu: bool, dtype: torch.dtype, compiles: bool
) -> Callable[[], Tensor]:
    """As in tracebench, the tokens come in the dtype that autocast casts to."""
    model = EncoderLayer(is_fused=is_fused).eval()
    tokens = (torch.randn(32, 2048, 512) if is_on_gpu else torch.randn(4, 512, 512)).to(dtype)
    # Freezing lets the compiler pack the weights once, as tracebench does.
    forward = torch.compile(model, options={"freezing": True}) if compiles else model

    def step() -> Tensor:
        with torch.no_grad(), torch.autocast(tokens.device.type, dtype, enabled=dtype != torch.float32):
            return forward(tokens)

    return step


def as_cuda_graph(step: Callable[[], Tensor]) -> Callable[[], object]:
    torch.cuda.synchronize()  # the new stream would not wait for the weights
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=["simplenet", "lenet", "transformer"])
    parser.add_argument("--variant", choices=["before", "after"], default="after")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "--cuda-graph", action="store_true", help="replay the step as a graph, with fused Adam"
    )
    parser.add_argument("--compile", action="store_true", help="run the transformer through torch.compile")
    parser.add_argument("--dtype", choices=DTYPES, default="fp32", help="what the transformer autocasts to")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()
    is_on_gpu = options.device == "cuda"
    torch.set_default_device(options.device)
    if options.workload == "simplenet":
        x, target = torch.randn(1000, 10), torch.randn(1000, 1)
        launched = training_step(SimpleNet(), x, target, 0.01, options.cuda_graph)
    elif options.workload == "lenet":
        x, target = torch.rand(64, 1, 32, 32), torch.randint(10, (64,))
        launched = training_step(LeNet(), x, target, 0.001, options.cuda_graph)
    else:
        launched = inference_step(
            options.variant == "after", is_on_gpu, DTYPES[options.dtype], options.compile
        )
    torch.set_default_device(None)  # it costs a Python call for each op

    step = as_cuda_graph(launched) if options.cuda_graph else launched
    durations = []
    for _ in range(options.steps):
        start = time.perf_counter()
        step()
        if is_on_gpu:
            torch.cuda.synchronize()
        durations.append(time.perf_counter() - start)
    print(f"median step: {statistics.median(durations) * 1e6:.1f} us")


if __name__ == "__main__":
    main()
