"""A paper's tables and figures, as numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from ...evaluation.judging import JudgedLists
from ...evaluation.metrics import METRICS
from ..assessment import difference
from ..significance import Difference, holm_corrected

STAR = (
    "* differs from the row named in the last column: paired test across users, "
    "p < 0.05 after Holm's correction over the table."
)


@dataclass(frozen=True)
class Exhibit:
    """A table, a figure of distributions, or a figure of two metrics along a dial."""

    title: str
    kind: Literal["table", "distributions", "dial"] = "table"
    x_title: str = ""
    y_title: str = ""
    row_title: str = "Model"
    takeaway: str = ""
    """For one that tests nothing."""


@dataclass(frozen=True)
class Series:
    """A row of a table, or the line or bars of a figure."""

    title: str
    proposed: bool = False
    """Whether it is the paper's own method, and no baseline or control."""
    against: str = ""
    """The title of the row that it is tested against, which is in the same table."""
    subplot: str = ""
    bars: bool = False


@dataclass(frozen=True)
class Cell:
    """One number. In a figure, `column` is the place along x."""

    exhibit: Exhibit
    series: Series
    column: str | float
    value: float
    style: str = ".3f"
    difference: Difference = field(default_factory=Difference)
    lower_is_better: bool = False

    @property
    def gain(self) -> int:
        """1 if it is clearly better than what it is tested against, −1 if worse, else 0."""
        direction = self.difference.direction
        return -direction if self.lower_is_better else direction

    @property
    def heading(self) -> str:
        return self.column if isinstance(self.column, str) else f"{self.column:.4g}"

    @property
    def shown(self) -> str:
        return "–" if np.isnan(self.value) else format(self.value, self.style)


def metric_cell(
    exhibit: Exhibit,
    series: Series,
    column: str | float,
    metric: str,
    own: JudgedLists,
    baseline: JudgedLists,
) -> Cell:
    """A metric of `own`, tested against `baseline` unless it is that itself."""
    tested = Difference() if own is baseline else difference(own, baseline, metric)
    measure = METRICS[metric]
    value = measure.value(own)
    return Cell(exhibit, series, column, value, measure.style, tested, measure.lower_is_better)


def by_exhibit(cells: Iterable[Cell]) -> dict[Exhibit, list[Cell]]:
    """Tables, then figures, with p corrected within each."""
    grouped: dict[Exhibit, list[Cell]] = {}
    for cell in sorted(cells, key=lambda cell: cell.exhibit.kind != "table"):
        grouped.setdefault(cell.exhibit, []).append(cell)
    return {exhibit: _corrected(own) for exhibit, own in grouped.items()}


def _corrected(cells: list[Cell]) -> list[Cell]:
    differences = holm_corrected(cell.difference for cell in cells)
    return [replace(cell, difference=found) for cell, found in zip(cells, differences, strict=True)]


@dataclass(frozen=True)
class Results:
    exhibits: dict[Exhibit, list[Cell]]
    conditions: str
    missing: dict[str, str]
    """By backbone, why it is in no exhibit."""

    def export(self) -> pa.Table:
        """One row for each number."""
        cells = [cell for own in self.exhibits.values() for cell in own]
        numbers = {
            "value": [cell.value for cell in cells],
            "change": [cell.difference.change for cell in cells],
            "low": [cell.difference.low for cell in cells],
            "high": [cell.difference.high for cell in cells],
            "p": [cell.difference.p for cell in cells],
        }
        columns = {
            "exhibit": [cell.exhibit.title for cell in cells],
            "series": [cell.series.title for cell in cells],
            "column": [cell.heading for cell in cells],
        }
        for name, values in numbers.items():
            columns[name] = pa.array(values, pa.float64(), from_pandas=True)  # NaN becomes null.
        columns["against"] = [cell.series.against for cell in cells]
        return pa.table(columns | {"conditions": [self.conditions] * len(cells)})

    def wide(self, exhibit: Exhibit) -> list[dict[str, str]]:
        """As printed in the paper: a row for each model, and a star on each clear difference."""
        rows: dict[Series, dict[str, str]] = {}
        for cell in self.exhibits[exhibit]:
            row = rows.setdefault(cell.series, {exhibit.row_title: cell.series.title})
            star = "*" if cell.difference.direction else ""
            row[cell.heading] = cell.shown + star
        if any(series.against for series in rows):
            for series, row in rows.items():
                row["Tested against"] = series.against
        return list(rows.values())
