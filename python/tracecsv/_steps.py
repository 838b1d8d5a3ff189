"""Tells where a loop's steps end, from what is seen of it. It needs no PyTorch."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

_UPDATE = "Optimizer.step#"


class Sign(IntEnum):
    """What marks the steps. Once a better sign has been seen, the others no longer count."""

    CALL = 1
    UPDATE = 2
    BY_HAND = 3


class StepFinder:
    """A step ends after the optimizer's update or, with no optimizer, before the model's next call.

    Where that moment lies inside the user's own `record_function` ranges, the end moves out of those that
    each iteration opens anew, so that they nest in the step.
    """

    def __init__(self, end_step: Callable[[Sign], None]) -> None:
        self.sign = Sign.CALL
        self._end_step = end_step
        self._ranges: list[str] = []  # the open ones
        self._loop_depth = 0  # the fewest that were open since the last sign
        self._opener: list[str] | None = None  # the ranges that are open just after an iteration begins
        self._due_at_depth: int | None = None
        self._sees_calls = False
        self._was_called = False  # in this step
        self._updates = 0  # since the model's last call
        self._updates_in_step = 1

    def model_called(self) -> None:
        if self.sign == Sign.CALL:
            if self._was_called:
                self._end()
            is_in_own_range = len(self._ranges) > self._loop_depth
            self._opener = self._ranges[: self._loop_depth + 1] if is_in_own_range else None
            self._loop_depth = len(self._ranges)
        elif self.sign == Sign.UPDATE and self._updates > 0:
            if self._due_at_depth is not None or self._updates < self._updates_in_step:
                self._end()
            self._updates_in_step, self._updates = self._updates, 0
        self._was_called = self._sees_calls = True

    def range_opens(self, name: str) -> None:
        if self.sign == Sign.CALL and self._was_called and [*self._ranges, name] == self._opener:
            self._end()
        self._ranges.append(name)

    def range_closed(self) -> None:
        if not self._ranges:  # it was opened before the watch began
            return
        is_update = self._ranges.pop().startswith(_UPDATE)
        self._loop_depth = min(self._loop_depth, len(self._ranges))
        # One optimizer may wrap another.
        if is_update and self.sign <= Sign.UPDATE and not any(n.startswith(_UPDATE) for n in self._ranges):
            self._updated()
        if self._due_at_depth is not None and len(self._ranges) <= self._due_at_depth:
            self._end()

    def step_by_hand(self) -> None:
        self.sign = Sign.BY_HAND
        self._end()

    def _updated(self) -> None:
        if self.sign == Sign.CALL:  # nothing is known yet of the ranges around an iteration
            self.sign, self._loop_depth = Sign.UPDATE, len(self._ranges)
        if self._due_at_depth is not None:
            self._end()
        self._updates += 1
        if self._updates == self._updates_in_step or not self._sees_calls:
            self._due_at_depth, self._loop_depth = self._loop_depth, len(self._ranges)

    def _end(self) -> None:
        self._was_called, self._due_at_depth = False, None
        self._end_step(self.sign)
