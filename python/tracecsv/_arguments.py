"""Python's values as a command line."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, Union, runtime_checkable

from ._errors import Error


@runtime_checkable
class TorchProfile(Protocol):
    """A finished `torch.profiler.profile`."""

    def export_chrome_trace(self, path: str) -> Any: ...


Input = Union[str, "os.PathLike[str]", TorchProfile]
Inputs = Union[Input, Iterable[Input]]

_REPEATED = {"budget", "budgets", "capture", "scale"}
_PATTERNS = {"match", "step_name"}
_FILTERS = {"kind", "match", "ranks", "step_type", "steps"}

# PyTorch exports each cycle of a profile only once, so its file is kept for as long as the cycle is.
_exported: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()


def scratch_folder(owner: object) -> str:
    """A folder that lasts as long as its owner."""
    folder, maker = tempfile.mkdtemp(prefix="tracecsv-"), os.getpid()

    def remove() -> None:
        if os.getpid() == maker:  # a forked worker must not remove its parent's files
            shutil.rmtree(folder, ignore_errors=True)

    weakref.finalize(owner, remove)
    return folder


def _export(profile: TorchProfile) -> str:
    cycle = getattr(profile, "profiler", profile)
    if getattr(cycle, "kineto_results", None) is None:
        raise Error("the profile holds no trace: it is still running, or its schedule recorded no step")
    if cycle not in _exported:
        file = os.path.join(scratch_folder(cycle), "profile.pt.trace.json")
        try:
            profile.export_chrome_trace(file)
        except RuntimeError as error:
            raise Error(
                f"PyTorch exports a profile only once, so give the file that it wrote ({error})"
            ) from None
        _exported[cycle] = file
    return _exported[cycle]


def _text_of(value: object) -> str:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    return _export(value) if isinstance(value, TorchProfile) else str(value)


def operands_of(inputs: Iterable[object]) -> Iterator[str]:
    for item in inputs:
        if isinstance(item, (str, bytes, os.PathLike, TorchProfile)):
            yield os.path.expanduser(_text_of(item))
        elif isinstance(item, Iterable) and not hasattr(item, "columns"):
            yield from operands_of(item)
        else:
            raise TypeError(f"an input is a path or a finished profile, not a {type(item).__name__}")


def folder_of(side: object, scratch: str) -> str:
    """One operand for one side of a comparison. Several inputs become a folder of links."""
    files = list(operands_of([side]))
    if not files:
        raise Error("one side of the comparison has no input")
    if len(files) == 1:
        return files[0]
    folder = tempfile.mkdtemp(dir=scratch)
    for number, file in enumerate(map(os.path.abspath, files)):
        if not os.path.exists(file):
            raise Error(f"{file}: no such file or folder")
        os.symlink(file, os.path.join(folder, f"{number:06}-{os.path.basename(file)}"))
    return folder


def _values_of(keyword: str, value: object) -> list[str]:
    """Of most options that are given twice only the last counts, so their items become one value."""
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, range) and value.step == 1:
        return [f"{value.start}-{value.stop - 1}"]
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return [_text_of(value)]
    texts = [_text_of(item) for item in value]
    if not texts and keyword in _FILTERS:
        raise ValueError(f"{keyword}= is empty, so it would keep nothing; None keeps everything")
    if not texts or keyword in _REPEATED:
        return texts
    return [("|" if keyword in _PATTERNS else ",").join(texts)]


def options_of(keywords: Mapping[str, object]) -> Iterator[str]:
    for keyword, value in keywords.items():
        option = "--" + keyword.replace("_", "-")
        if value is True:
            yield option
        elif value is not None and value is not False:
            yield from (f"{option}={text}" for text in _values_of(keyword, value))
