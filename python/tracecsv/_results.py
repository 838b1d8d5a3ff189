"""The program's output as Python objects."""

from __future__ import annotations

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from pandas import DataFrame


def table_of(
    rows: list[dict[str, Any]], notes: Sequence[str] = (), columns: list[str] | None = None
) -> DataFrame:
    """Without pandas, the rows stay a list of dicts."""
    try:
        import pandas
    except ImportError:
        return cast("DataFrame", rows)
    table = pandas.DataFrame(rows, columns=columns)
    table = table.astype({name: float for name in table.columns if table[name].isna().all()})
    table.attrs["notes"] = list(notes)
    return table


@dataclass(frozen=True)
class Verdict:
    """The gate's answer. It is true where the command exits with 0, so `assert verdict` is a test."""

    verdict: str
    summary: str
    exit_code: int = field(repr=False)
    notes: list[str] = field(repr=False)
    tables: dict[str, DataFrame] = field(repr=False)  # by their keys in the gate's JSON

    @property
    def checks(self) -> DataFrame:
        return self.tables["checks"]

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class Report:
    """The page of `tracecsv report`. A notebook shows it."""

    html: str = field(repr=False)
    notes: list[str]

    def save(self, file: str | os.PathLike[str]) -> None:
        Path(file).expanduser().write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="tracecsv report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 800px; border: 0" srcdoc="{html.escape(self.html)}"></iframe>'
        )
