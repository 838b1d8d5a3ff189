"""Puts a named range around each call of a model's modules.

Forward hooks would do it, but they cost several times as much, turn off PyTorch's fused inference paths, are
traced into compiled code and travel with copies of the model. `Module.__call__` first looks for
`_compiled_call_impl`, which is None on the class. A method there sees each eager call, changes no module, and
is passed over when `torch.compile` inlines a module.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import torch
from torch._dynamo.eval_frame import skip_code

_CALL = "_compiled_call_impl"
_Range = getattr(torch._C._profiler, "_RecordFunctionFast", torch.profiler.record_function)
# The attributes in which torch.compile, FSDP and activation checkpointing keep what they wrap.
_WRAPPED = {"_orig_mod", "_fsdp_wrapped_module", "_checkpoint_wrapped_module"}
_PARALLEL = (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)


def _layers_of(module: Any, path: str, seen: set[int]) -> Iterator[tuple[Any, str]]:
    """Each module with its range's name. A wrapper stands in for what it wraps, so it changes no name."""
    if id(module) in seen:
        return
    seen.add(id(module))
    inner = module
    while keys := inner._modules.keys() & ({"module"} if isinstance(inner, _PARALLEL) else _WRAPPED):
        inner = inner._modules[keys.pop()]
        seen.add(id(inner))
    kind = type(inner).__name__
    yield module, f"nn.Module: {path or kind} ({kind})"
    for name, child in inner.named_children():
        yield from _layers_of(child, f"{path}.{name}" if path else name, seen)


def name_layers(model: Any, model_called: Callable[[], None], undo: ExitStack) -> None:
    """Names the layers until `undo` is closed, and calls `model_called` before each call of the model."""
    layers = list(_layers_of(model, "", set()))
    names = {id(module): name for module, name in layers}
    undo.callback(layers.clear)  # until then no other module can take one of these ids
    announce = torch.compiler.disable(model_called)
    leader = None  # a loop that calls only the model's parts is followed by the first of them

    def call(module: Any, function: Any, args: Any, kwargs: Any) -> Any:
        nonlocal leader
        name = names.get(id(module))
        if name is None:
            return function(*args, **kwargs)
        if module is leader or module is model or leader is None:
            leader = module
            announce()
        with _Range(name):
            return function(*args, **kwargs)

    def call_plain(module: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = names.get(id(module))
        if name is None or module is leader or module is model or leader is None:
            return call(module, module._call_impl, args, kwargs)
        with _Range(name):  # the usual case, spared a call
            return module._call_impl(*args, **kwargs)

    def call_compiled(module: Any, compiled: Any, /, *args: Any, **kwargs: Any) -> Any:
        return call(module, compiled, args, kwargs)

    for function in (call, call_plain, call_compiled):
        skip_code(function.__code__)
    undo.callback(setattr, torch.nn.Module, _CALL, getattr(torch.nn.Module, _CALL))
    setattr(torch.nn.Module, _CALL, call_plain)
    for module, _ in layers:
        if compiled := vars(module).get(_CALL):  # by module.compile()
            undo.callback(vars(module).__setitem__, _CALL, compiled)
            vars(module)[_CALL] = functools.partial(call_compiled, module, compiled)
