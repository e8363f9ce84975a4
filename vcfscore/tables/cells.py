"""Rows of raw cells, and what a cell means as text or as a number."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import compress
from operator import itemgetter
from typing import Self, TypeVar

import numpy as np

from vcfscore.arrays import Bools, Floats, Ints
from vcfscore.errors import VcfscoreError

_MISSING = frozenset(
    {"", ".", "-", "\N{EN DASH}", "\N{EM DASH}", "?", "na", "n/a", "n.a.", "#n/a", "#na", "<na>"}
    | {"nan", "null", "none", "\\n"}
)
_AS_NAN = dict.fromkeys((*_MISSING, *map(str.upper, _MISSING), "None"), "nan")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
_COMMA_OR_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'\s])\d{3}(\1\d{3})*")
_INTEGER = re.compile(r"([-+]?\d{1,18})([.,]0{1,2})?")
_LIST_MARKS = re.compile(r"[;,|&]")

Pick = Callable[[list[float]], float]
T = TypeVar("T")


class Commas(Enum):
    """What a comma between digits means in a file."""

    DECIMAL = auto()
    UNKNOWN = auto()  # 0,5 is a half, but 1,234 cannot be read
    LIST = auto()


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def shows_decimal_comma(cell: str) -> bool:
    return bool(_DECIMAL_COMMA.fullmatch(cell)) and not _COMMA_OR_THOUSANDS.fullmatch(cell)


def number(cell: str, commas: Commas = Commas.UNKNOWN, pick: Pick | None = None) -> float:
    """NaN for a missing value. The message of the ValueError says what is wrong with the cell."""
    if is_missing(cell):
        return math.nan
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    if cell.endswith("%") and cell[:-1].strip():
        return number(cell[:-1], commas) / 100
    if commas is not Commas.LIST and _DECIMAL_COMMA.fullmatch(cell):
        if commas is Commas.UNKNOWN and _COMMA_OR_THOUSANDS.fullmatch(cell):
            raise ValueError("may hold a decimal comma or a thousands mark; write it without")
        cell = cell.replace(",", ".")
    if pick:
        parts = (_LIST_MARKS.split(cell), cell.split(";"))[commas is Commas.DECIMAL]
        if len(parts) > 1:
            values = [number(part, commas) for part in parts]
            return pick([value for value in values if not math.isnan(value)] or [math.nan])
    try:
        if math.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    raise ValueError("is not a number; leave a missing value empty or write NA")


def integer(cell: str) -> int:
    cell = cell.strip()
    if whole := _INTEGER.fullmatch(cell):
        return int(whole[1])
    if (grouped := _THOUSANDS.fullmatch(cell)) and len(cell) < 20:
        return int(cell.replace(grouped[1], ""))
    # 1.23E+08 is refused on purpose: the spreadsheet that wrote it has dropped digits.
    raise ValueError("is not a whole number written out in full")


@dataclass(frozen=True)
class Batch:
    """Consecutive rows as they were written, each with one cell a column."""

    source: str
    columns: Sequence[str]
    rows: list[list[str]]
    lines: list[int]
    commas: Commas

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: Bools) -> Self:
        flags = keep.tolist()
        rows, lines = list(compress(self.rows, flags)), list(compress(self.lines, flags))
        return replace(self, rows=rows, lines=lines)

    def cells(self, column: int) -> list[str]:
        return list(map(itemgetter(column), self.rows))

    def text(self, column: int) -> list[str]:
        """Without outer spaces, and empty where missing. Alleles need `cells`: `-` is one."""
        return self.parsed(column, lambda cell: "" if is_missing(cell) else cell.strip())

    def numbers(self, column: int, pick: Pick | None = None) -> Floats:
        """NaN where missing. With `pick`, such as `max`, a cell may list several values."""
        cells = self.cells(column)
        try:
            values = np.fromiter(map(float, map(_AS_NAN.get, cells, cells)), float, len(cells))
            if not np.isinf(values).any():
                return values
        except ValueError:
            pass
        values = np.array(self.parsed(column, lambda cell: number(cell, self.commas, pick)), float)
        if self.commas is not Commas.LIST and any(map(_DECIMAL_COMMA.fullmatch, cells)):
            for row, cell in enumerate(cells):
                if "." in cell and not is_missing(cell):
                    raise self.error(row, column, "has a point where other rows have a comma")
        return values

    def integers(self, column: int) -> Ints:
        """Whole numbers such as positions, none of them missing."""
        try:
            return np.fromiter(map(int, self.cells(column)), np.int64, len(self))
        except (ValueError, OverflowError):
            return np.array(self.parsed(column, integer), np.int64)

    def parsed(self, column: int, parse: Callable[[str], T]) -> list[T]:
        """`parse` of each cell, called once a distinct cell; its ValueError gains the place."""
        cells = self.cells(column)
        meanings = {}
        for cell in dict.fromkeys(cells):
            try:
                meanings[cell] = parse(cell)
            except ValueError as error:
                raise self.error(cells.index(cell), column, str(error)) from None
        return list(map(meanings.__getitem__, cells))

    def error(self, row: int, column: int, problem: str) -> VcfscoreError:
        return VcfscoreError(
            f"{self.source}: line {self.lines[row]}, column {self.columns[column]}: "
            f"{self.rows[row][column][:60]!r} {problem}"
        )
