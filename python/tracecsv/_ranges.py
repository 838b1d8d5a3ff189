"""Watches `record_function` ranges open and close.

Each optimizer's update is such a range. An optimizer hook would run inside it, where a step cannot end, and
would make a compiled update recompile.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
from torch._dynamo.eval_frame import skip_code
from torch.profiler import record_function

open_unwatched, close_unwatched = record_function.__enter__, record_function.__exit__


def watch_ranges(opens: Callable[[str], None], closed: Callable[[], None], undo: ExitStack) -> None:
    tell_opens, tell_closed = torch.compiler.disable(opens), torch.compiler.disable(closed)

    def open_range(self: Any) -> Any:
        tell_opens(self.name)
        return open_unwatched(self)

    def close_range(self: Any, *exception: Any) -> None:
        close_unwatched(self, *exception)
        tell_closed()

    for method, watched in (("__enter__", open_range), ("__exit__", close_range)):
        skip_code(watched.__code__)
        undo.callback(setattr, record_function, method, getattr(record_function, method))
        setattr(record_function, method, watched)
