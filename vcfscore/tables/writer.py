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
        if _FORMULA.search("\0".join(["", *chain.from_iterable(rows), ""])):
            rows = [[_as_text(cell) for cell in row] for row in rows]
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.newline).writerows(rows)
        return text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(f"\0{cell}\0") else cell
