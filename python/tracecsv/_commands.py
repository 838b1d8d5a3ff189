"""One function for each command."""

from __future__ import annotations

import csv
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ._arguments import Inputs, operands_of
from ._program import DONE, REGRESSED, SUSPECT, ask
from ._results import Report, Verdict, table_of

if TYPE_CHECKING:
    from pandas import DataFrame


class TableCommand(Protocol):
    def __call__(self, *inputs: Inputs, **options: object) -> DataFrame: ...


class FileCommand(Protocol):
    def __call__(self, *inputs: Inputs, output: str | os.PathLike[str], **options: object) -> Path: ...


def _in_format(name: str, options: dict[str, object]) -> dict[str, object]:
    if options.keys() & {"format", "output", "help"}:
        raise TypeError("only tracecsv.run() takes format=, output= and help=")
    return {**options, "format": name}


def _describe(function: object, command: str, summary: str) -> None:
    help_call = f'print(tracecsv.run("{command}", help=True))'
    described = {
        "__name__": command,
        "__qualname__": command,
        "__doc__": f"{summary}\n\nOptions: {help_call}",
    }
    for attribute, value in described.items():
        setattr(function, attribute, value)


def _table_command(command: str, summary: str) -> TableCommand:
    def function(*inputs: Inputs, **options: object) -> DataFrame:
        operands = [list(operands_of([given])) for given in inputs]  # an iterator serves only once
        answer = ask(command, operands, _in_format("json", options))
        rows, columns = json.loads(answer.output), None
        if not rows:  # JSON names the columns only in its rows
            header = ask(command, operands, _in_format("csv", options)).output.decode()
            columns = next(csv.reader(header.splitlines()), None)
        return table_of(rows, answer.notes, columns)

    _describe(function, command, summary)
    return function


def _file_command(command: str, summary: str) -> FileCommand:
    def function(*inputs: Inputs, output: str | os.PathLike[str], **options: object) -> Path:
        file = Path(output).expanduser()
        ask(command, inputs, {**options, "output": file})
        return file

    _describe(function, command, summary)
    return function


timings = _table_command("timings", "Time and memory for each op, annotation and kernel.")
stacks = _table_command("stacks", "Time by stack, module or annotation, forward and backward.")
steps = _table_command("steps", "Each step's wall time, and where it went.")
gpu = _table_command("gpu", "How busy each device was, and why it was idle.")
kernels = _table_command("kernels", "Each kernel, with its class and the op that launched it.")
memory = _table_command("memory", "What holds each device's memory at its peak.")
roofline = _table_command("roofline", "The FLOP/s and bandwidth that each op reached.")
ranks = _table_command("ranks", "Which rank the others wait for.")
events = _table_command("events", "Every span, with its parent and step.")
graph = _table_command("graph", "The nodes of a TorchScript graph.")
path = _table_command("path", "The critical path of a step.")
gaps = _table_command("gaps", "The device's longest idle gaps, and their causes.")
whatif = _table_command("whatif", "What a change would do to the step time.")
diff = _table_command("diff", "What changed between two inputs: diff(before, after).")
history = _table_command("history", "The lasting changes in a series of baselines.")
baseline = _file_command("baseline", "Writes a small file that stands for the runs in gate and diff.")
cut = _file_command("cut", "Writes a small trace of the chosen steps, range or ranks.")
reduce = _file_command("reduce", "Writes a summary that other commands take in place of the traces.")


def gate(*sides: Inputs, **options: object) -> Verdict:
    """Whether the candidate is slower or larger, or breaks a budget: gate(baseline, candidate)."""
    answer = ask("gate", sides, _in_format("json", options), accepted=(DONE, REGRESSED, SUSPECT))
    document = json.loads(answer.output)
    verdict, summary, notes = (document.pop(key) for key in ("verdict", "summary", "notes"))
    tables = {key: table_of(rows) for key, rows in document.items() if isinstance(rows, list)}
    return Verdict(verdict, summary, answer.exit_code, notes, tables)


def report(*inputs: Inputs, output: str | os.PathLike[str] | None = None, **options: object) -> Report:
    """What is worth fixing, with charts and tables. It is also saved, if `output` names a file."""
    answer = ask("report", inputs, _in_format("html", options), accepted=(DONE, REGRESSED, SUSPECT))
    page = Report(answer.output.decode(), answer.notes)
    if output is not None:
        page.save(output)
    return page


def run(command: str, *inputs: Inputs, **options: object) -> str:
    """Any command's output, in any format: run("stacks", "log/", format="svg")."""
    return ask(command, inputs, options).output.decode()
