"""Writing a table so that a spreadsheet shows its text and runs none of it."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

# Cells are matched after a NUL, which no table holds. Numbers and signs alone are no formulas.
_FORMULA = re.compile(
    r"\0(?=[\t\r]|[ ]*[=+@-])(?![-+]?(?:\d*[.,]?\d+(?:[eE][-+]?\d+)?%?|inf|Inf)?[-+/]*[ ]*\0)"
)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    newline: str

    def format(self, rows: Sequence[Sequence[str]]) -> str:
        """A cell that would be a formula gets an apostrophe before it."""
        cells = "\0".join(["", *chain.from_iterable(rows), ""])
        if _FORMULA.search(cells):
            rows = [[_as_text(cell) for cell in row] for row in rows]
        if not any(mark in cells for mark in (self.delimiter, *'"\r\n')):
            return self.newline.join([*map(self.delimiter.join, rows), ""])
        text = io.StringIO()
        # Some versions of csv quote only the line breaks that are in its terminator.
        csv.writer(text, delimiter=self.delimiter, lineterminator="\r\n\0").writerows(rows)
        return text.getvalue().replace("\r\n\0", self.newline)


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(f"\0{cell}\0") else cell
