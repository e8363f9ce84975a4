"""Tables of results, and the sections of a report."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

Row = Mapping[str, Any]  # text, whole numbers and floats; NaN is undefined


@dataclass(frozen=True)
class Undefined:
    reason: str


@dataclass(frozen=True)
class Sheet:
    """`name` is the stem of its TSV file. In a report, `shade` spans palest to darkest."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Row]
    caption: str = ""
    shade: tuple[float, float] | None = None

    @classmethod
    def of(cls, name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Self:
        return cls(name, columns, [dict(zip(columns, row, strict=True)) for row in rows])

    def __getitem__(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows]

    def where(self, **wanted: object) -> Self:
        rows = [row for row in self.rows if all(row[key] == wanted[key] for key in wanted)]
        return replace(self, rows=rows)

    def shown(self, caption: str, *columns: str, shade: tuple[float, float] | None = None) -> Self:
        return replace(self, columns=columns or self.columns, caption=caption, shade=shade)

    def pivot(self, across: str, value: str) -> Self:
        """One row a method, and one column for each value of `across`."""
        rows: dict[str, dict[str, Any]] = {}
        for row in self.rows:
            cell = Undefined(row["note"]) if is_nan(row[value]) else row[value]
            rows.setdefault(row["method"], {" ": row["method"]})[row[across]] = cell
        return replace(self, columns=(" ", *dict.fromkeys(self[across])), rows=[*rows.values()])

    def tsv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_cell, self.columns))
        writer.writerows([_cell(row[column]) for column in self.columns] for row in self.rows)
        return text.getvalue()


def is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _cell(value: object) -> str:
    if isinstance(value, str):  # a spreadsheet would run a name such as =cmd() as a formula
        return "'" * value.startswith(("=", "+", "-", "@")) + value
    if isinstance(value, float):
        return "NA" if math.isnan(value) else f"{value:.8g}"
    return str(value)


@dataclass(frozen=True)
class Plot:
    caption: str
    svg: bytes


@dataclass(frozen=True)
class Section:
    """All text is plain, and is escaped when the page is made."""

    title: str
    text: str
    parts: Sequence[Sheet | Plot] = ()
