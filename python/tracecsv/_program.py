"""Finds the program, runs it, and sorts what it says."""

from __future__ import annotations

import functools
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ._arguments import folder_of, operands_of, options_of
from ._errors import Error, IncompleteError, warn

DONE, REGRESSED, INCOMPLETE, SUSPECT = 0, 1, 3, 4
_TAKE_SIDES = {"diff", "gate"}


@dataclass
class Answer:
    output: bytes
    notes: list[str]
    exit_code: int


@functools.cache
def _installed_program() -> str | None:
    """The program of this package's own wheel, whether or not its environment is active."""
    site = Path(__file__).parent.parent
    places = [
        Path(file.locate())
        for wheel in importlib.metadata.distributions(name="tracecsv", path=[str(site)])
        for file in wheel.files or []
        if file.name == "tracecsv"
    ]
    places.append(site / "bin" / "tracecsv")  # where pip install --target puts it
    return next((str(place) for place in places if place.is_file()), None)


def find_program() -> str:
    program = os.environ.get("TRACECSV_PROGRAM") or _installed_program() or shutil.which("tracecsv")
    if not program:
        raise Error("the tracecsv program is missing: install the wheel, or name it in $TRACECSV_PROGRAM")
    return program


def _messages_in(stderr: bytes) -> dict[str, list[str]]:
    messages: dict[str, list[str]] = {"error": [], "warning": [], "note": []}
    for line in stderr.splitlines():
        speaker, _, message = line.decode(errors="replace").partition(": ")
        level, _, text = message.partition(": ")
        if speaker != "tracecsv":  # a command that the gate ran
            print(line.decode(errors="replace"), file=sys.stderr)
        elif level in messages:
            messages[level].append(text)
        else:
            messages["note"].append(message)
    return messages


def _run(
    command: str, inputs: Iterable[object], options: Mapping[str, object]
) -> subprocess.CompletedProcess[bytes]:
    with tempfile.TemporaryDirectory(prefix="tracecsv-") as scratch:
        if command in _TAKE_SIDES:
            inputs = [folder_of(side, scratch) for side in inputs]
        operands = list(operands_of(inputs))
        if not (operands or options.get("help") or options.get("before")):
            raise Error(f"{command} was given no input")
        arguments = ["tracecsv", command, *options_of(options), "--", *operands]
        return subprocess.run(
            arguments, executable=find_program(), stdin=subprocess.DEVNULL, capture_output=True
        )


def ask(
    command: str, inputs: Iterable[object], options: Mapping[str, object], accepted: Iterable[int] = (DONE,)
) -> Answer:
    """Runs a command. An exit code that is not accepted raises."""
    done = _run(command, inputs, options)
    messages = _messages_in(done.stderr)
    if done.returncode == INCOMPLETE:
        advice = "allow_incomplete=True gives the figures of what is there"
        raise IncompleteError("; ".join([*messages["warning"], advice]))
    for warning in messages["warning"]:
        warn(warning)
    if done.returncode not in accepted:
        raise Error("; ".join(messages["error"]) or f"{command} ended with code {done.returncode}")
    return Answer(done.stdout, messages["note"], done.returncode)
