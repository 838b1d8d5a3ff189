"""What tracecsv.profile adds to a step under PyTorch's profiler with the same settings."""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

import torch
import transformers
from timing import print_table

import tracecsv

WARM_UP, STEPS, PAIRS = 3, 5, 15


def quickest_step(step: Callable[[], None], profiler: AbstractContextManager[object]) -> float:
    times = []
    with profiler:
        for _ in range(WARM_UP + STEPS):
            start = time.perf_counter()
            step()
            times.append(time.perf_counter() - start)
    return min(times[WARM_UP:])


def measure(layers: int, is_training: bool) -> list[str]:
    """The model is narrow, so that its time is the host's, as on a GPU that waits for it."""
    config = transformers.LlamaConfig(
        vocab_size=256, hidden_size=32, intermediate_size=64, num_hidden_layers=layers, num_attention_heads=2
    )
    model, tokens = transformers.LlamaForCausalLM(config), torch.ones(1, 16, dtype=torch.long)
    optimizer = torch.optim.SGD(model.parameters(), lr=0)

    def step() -> None:
        with torch.set_grad_enabled(is_training):
            loss = model(input_ids=tokens, labels=tokens).loss
        if is_training:
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    plain, ratios = [], []
    for _ in range(PAIRS):
        plain.append(quickest_step(step, torch.profiler.profile(record_shapes=True, profile_memory=True)))
        ratios.append(quickest_step(step, tracecsv.profile(model, warmup=0, steps=99)) / plain[-1])
    modules, cost = len(list(model.modules())), 100 * (statistics.median(ratios) - 1)
    return [
        "training" if is_training else "inference",
        str(modules),
        f"{1e3 * statistics.median(plain):.1f}",
        f"{cost:+.1f}%",
    ]


torch.set_num_threads(1)
print_table(
    "tracecsv.profile",
    ["step", "modules", "profiled ms", "with names"],
    [measure(6, True), measure(24, False)],
)
