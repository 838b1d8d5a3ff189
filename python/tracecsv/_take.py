"""One run of PyTorch's profiler, with its steps marked."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch

from ._ranges import close_unwatched, open_unwatched


class Take:
    def __init__(self, options: dict[str, Any]) -> None:
        """Readies the profiler, which then records nothing until the first step begins."""
        self.whole_steps = 0
        self._profiler = torch.profiler.profile(**options)
        self._step: torch.profiler.record_function | None = None
        self._unfinished: str | None = None
        self._profiler.prepare_trace()

    @property
    def has_begun(self) -> bool:
        return self._step is not None

    def begin_step(self, number: int) -> None:
        if not self.has_begun:
            self._profiler.start_trace()
        self._step = torch.profiler.record_function(f"ProfilerStep#{number}")
        open_unwatched(self._step)

    def end_step(self, is_whole: bool = True) -> None:
        if self._step is None:
            return
        close_unwatched(self._step, None, None, None)
        self.whole_steps += is_whole
        self._unfinished = None if is_whole else self._step.name

    def stop(self) -> None:
        if not self.has_begun:
            self._profiler.start_trace()
        self._profiler.stop_trace()

    def save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._profiler.export_chrome_trace(str(file))
        if self._unfinished:  # a range cannot be taken back, but under another name it is no step
            file.write_bytes(
                file.read_bytes().replace(f'"{self._unfinished}"'.encode(), b'"(no whole step)"')
            )
