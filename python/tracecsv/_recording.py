"""tracecsv.profile: which of a loop's steps are recorded, and where their trace goes."""

from __future__ import annotations

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._arguments import scratch_folder
from ._errors import Error, warn
from ._steps import Sign, StepFinder

if TYPE_CHECKING:
    from ._take import Take

_SPARE_STEPS = 2  # of the warm-up, recorded in case the loop ends before the warm-up does
_OWN_OPTIONS = {"schedule", "on_trace_ready"}


class Recording:
    """What `profile` returns. Once its trace is written, it stands for that file wherever a path does."""

    _is_any_open = False

    def __init__(
        self, model: Any, folder: Path | None, warmup: int, steps: int, options: dict[str, Any]
    ) -> None:
        self._model, self._warmup, self._steps, self._options = model, warmup, steps, options
        self._folder = folder or Path(scratch_folder(self))
        self._undo = ExitStack()
        self._file: Path | None = None
        self._finder: StepFinder | None = None

    @property
    def file(self) -> Path:
        if self._file is None:
            raise Error("the recording has no trace yet: use it after its `with` block")
        return self._file

    def __fspath__(self) -> str:
        return str(self.file)

    def step(self) -> None:
        """Ends a step. Once this has been called, nothing else ends one."""
        if self._finder:
            self._finder.step_by_hand()

    def __enter__(self) -> Recording:
        import torch

        from ._layers import name_layers
        from ._ranges import watch_ranges

        if Recording._is_any_open or torch.autograd._profiler_enabled():
            raise Error("a profiler is already running, and PyTorch allows only one")
        if self._model is not None and not isinstance(self._model, torch.nn.Module):
            raise TypeError(f"the model is a torch.nn.Module, not a {type(self._model).__name__}")
        self._folder.mkdir(parents=True, exist_ok=True)
        self._file, self._is_done, self._number, self._sign = None, False, 0, Sign.CALL
        self._take: Take | None = None
        self._spare: Take | None = None
        self._thread = (os.getpid(), threading.get_ident())
        with ExitStack() as undo:
            Recording._is_any_open = True
            undo.callback(setattr, Recording, "_is_any_open", False)
            finder = self._finder = StepFinder(self._end_step)
            undo.callback(setattr, self, "_finder", None)
            if self._model is not None:
                name_layers(self._model, self._in_loop(finder.model_called), undo)
            watch_ranges(self._in_loop(finder.range_opens), self._in_loop(finder.range_closed), undo)
            self._start_take().begin_step(0)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, exception: type[BaseException] | None, *_: object) -> None:
        self._undo.close()
        if self._take:
            # Only a step that began with a call has no end of its own.
            self._take.end_step(is_whole=self._sign == Sign.CALL and exception is None)
            self._put_take_aside()
        if self._spare and (self._spare.whole_steps > 0 or self._file is None):
            if self._number < self._warmup + (self._sign != Sign.CALL) and exception is None:
                warn(self._why_not_warm())
            self._save(self._spare)

    def _in_loop(self, listener: Callable[..., None]) -> Callable[..., None]:
        """Other threads, and the workers that a DataLoader forks, are not the loop."""

        def listen(*details: object) -> None:
            if (os.getpid(), threading.get_ident()) == self._thread:
                listener(*details)

        return listen

    def _why_not_warm(self) -> str:
        if self._number == 0:
            return "no step ended, so the block is one step, with no warm-up; loop in it, or call its step()"
        return f"the loop ended within its {self._warmup} warm-up steps, so the first of those were recorded"

    def _start_take(self) -> Take:
        from ._take import Take

        self._take = Take(self._options)
        return self._take

    def _put_take_aside(self) -> None:
        assert self._take is not None
        self._take.stop()
        if self._take.whole_steps > 0 or self._spare is None:
            self._spare = self._take
        self._take = None

    def _save(self, take: Take) -> None:
        file = self._folder / f"{socket.gethostname()}_{os.getpid()}.{time.time_ns()}.pt.trace.json"
        take.save(file)
        if self._file:
            self._file.unlink(missing_ok=True)
        self._file, self._spare, self._is_done = file, None, True

    def _start_over(self) -> None:
        """What were taken for steps so far were parts of one."""
        if self._take:
            self._put_take_aside()
        self._is_done, self._number = False, 0

    def _end_step(self, sign: Sign) -> None:
        if self._take:
            self._take.end_step()
        if sign != self._sign and self._number > 0:
            self._start_over()
        self._sign = sign
        self._number += 1
        if self._is_done:
            return
        if self._take and self._take.whole_steps > 0 and self._is_take_over(self._take):
            is_warm = self._number > self._warmup
            self._put_take_aside()
            if is_warm and self._spare:
                return self._save(self._spare)
        # The profiler, too, is slow in its first step.
        if self._take is None and self._number >= self._warmup - 1:
            self._start_take()
        if self._take and (self._take.has_begun or self._number >= self._warmup):
            self._take.begin_step(self._number)

    def _is_take_over(self, take: Take) -> bool:
        if self._number > self._warmup:
            return take.whole_steps >= self._steps
        return self._number >= min(self._warmup - 1, _SPARE_STEPS)


def profile(
    model: Any = None,
    out: str | os.PathLike[str] | None = None,
    *,
    warmup: int = 3,
    steps: int = 10,
    **options: Any,
) -> Recording:
    """Records `steps` steps of the loop in its block, after `warmup` steps, and names the model's layers.

    The trace goes into $TRACECSV_OUT if that is set, else into the folder `out`, else into a temporary one.
    Other keywords go to `torch.profiler.profile`; `record_shapes` and `profile_memory` are on by default.
    """
    if warmup < 0 or steps < 1:
        raise ValueError("warmup is at least 0, and steps at least 1")
    if options.keys() & _OWN_OPTIONS:
        raise TypeError("give warmup=, steps= and out= in place of schedule= and on_trace_ready=")
    folder = os.environ.get("TRACECSV_OUT") or out
    return Recording(
        model,
        Path(folder).expanduser().absolute() if folder else None,
        warmup,
        steps,
        {"record_shapes": True, "profile_memory": True, **options},
    )
