"""What the program's errors and warnings become."""

import os
import sys
import warnings
from types import FrameType


class Error(Exception):
    """The program refused its input or its options."""


class IncompleteError(Error):
    """An input is cut short or lost events. `allow_incomplete=True` gives the figures of the rest."""


class TraceWarning(UserWarning):
    """Something in a trace that may make its figures mislead."""


def warn(message: str) -> None:
    """Warns at the line that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TraceWarning, stacklevel=level)
