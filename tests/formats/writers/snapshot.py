"""PyTorch's CUDA memory snapshots, as the dicts that it pickles."""

START_US = 1_700_000_000_000_000


def frames(file, line=1, function="f"):
    """A user's frame among those of C++ and of PyTorch, innermost first."""
    return [
        {"filename": "CUDACachingAllocator.cpp", "line": 0, "name": "malloc"},
        {"filename": "/venv/site-packages/torch/nn/linear.py", "line": 125, "name": "forward"},
        {"filename": file, "line": line, "name": function},
        {"filename": "main.py", "line": 9, "name": "<module>"},
    ]


def block(address, size, stack=(), state="active_allocated"):
    rounded = -(-size // 512) * 512
    return {"address": address, "size": rounded, "requested_size": size, "state": state, "frames": [*stack]}


def segment(blocks, device=0, total_size=2**20):
    return {"device": device, "address": 0, "total_size": total_size, "blocks": blocks}


def history(*actions):
    """Each action is (action, address, size, frames), and comes 10 us after the last."""
    return [
        {"action": action, "addr": address, "size": size, "frames": stack, "time_us": START_US + 10 * number}
        for number, (action, address, size, stack) in enumerate(actions)
    ]


def one_step():
    """1,000 bytes are older than the history. Its peak is 8,000, and it ends at 3,000."""
    layer, loss = frames("model.py", 12, "layer"), frames("train.py", 40, "loss")
    actions = history(
        ("alloc", 4096, 2000, layer),
        ("segment_alloc", 2**20, 2**20, loss),
        ("alloc", 2**20, 5000, loss),
        ("free_requested", 2**20, 5000, loss),
        ("free_completed", 2**20, 5000, loss),
    )
    marks = [
        {"stage": stage, "name": "## loss ##", "device": 0, "time_us": START_US + time}
        for stage, time in [("START", 5), ("END", 25)]
    ]
    segments = [
        segment([block(0, 1000), block(4096, 2000, layer)]),
        segment([block(2**20, 5000, state="inactive")]),
    ]
    return {"segments": segments, "device_traces": [actions], "external_annotations": marks}
