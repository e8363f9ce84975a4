"""A table as a header and a stream of batches."""

import csv
import gzip
import io
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import cast

from vcfscore.errors import VcfscoreError
from vcfscore.tables.cells import Batch, Commas, shows_decimal_comma
from vcfscore.tables.layout import column_name, find_header, is_rule, name_key, split
from vcfscore.vcf.bgzf import EOF_BLOCK, is_bgzf, truncated

# Bytes that are not UTF-8 survive a round trip when a table is written with the same pair.
ENCODING, ENCODING_ERRORS = "utf-8", "surrogateescape"
_BOM = "\ufeff"
_SAMPLE_LINES = 100
_BATCH_CELLS = 200_000


class Table:
    """`expect` holds names that may be in the header, which tell it from titles above it.

    `columns` names the columns of a table that has no header.
    """

    def __init__(
        self,
        name: str,
        lines: Iterable[str],
        expect: Collection[str] = (),
        columns: Sequence[str] | None = None,
    ) -> None:
        self.name = name
        numbered = enumerate(lines, 1)
        bom, head = self._read_head(numbered)
        sample = [(number, line) for number, line in head if not line.startswith("##")]
        if not any(line.strip() for _, line in sample):
            raise VcfscoreError(f"{name}: is empty: a table needs a header row")
        index, self.delimiter = find_header([line for _, line in sample], expect)
        first, line = sample[index]
        self.newline = line[len(line.rstrip("\r\n")) :] or "\n"
        # All that stands above the header, a byte-order mark included.
        self.preamble = bom + "".join(line for _, line in head[: first - 1])
        self.header = list(columns) if columns else split(line, self.delimiter)
        self.columns = tuple(map(column_name, self.header))
        self.drops_extra_cells = False
        self._lines = chain(head[first - bool(columns) :], numbered)
        cells = [cell for _, line in sample[index:] for cell in split(line, self.delimiter)]
        commas = self.delimiter == ";" or any(map(shows_decimal_comma, cells))
        self._commas = Commas.DECIMAL if commas else Commas.UNKNOWN
        points = any(cell.replace(".", "", 1).isdigit() and "." in cell for cell in cells)
        # The mark that numbers added to this table should have.
        self.decimal = "," if commas and not points else "."

    def _read_head(self, numbered: Iterator[tuple[int, str]]) -> tuple[str, list[tuple[int, str]]]:
        bom, head, plain = "", [], 0
        for number, line in numbered:
            if "\0" in line:
                raise VcfscoreError(
                    f"{self.name}: is not UTF-8 text (a workbook or UTF-16?): save it as CSV UTF-8"
                )
            if number == 1 and line.startswith(_BOM):
                bom, line = _BOM, line[1:]
            head.append((number, line))
            plain += not line.startswith("#")
            if plain == _SAMPLE_LINES:
                break
        return bom, head

    def find(self, *names: str) -> int | None:
        """The column of the first of these names that the table has, in any letter case."""
        return find_column(self.name, self.columns, names)

    def require(self, *names: str) -> int:
        return require_column(self.name, self.columns, names)

    def batches(self, size: int | None = None) -> Iterator[Batch]:
        """The rows, read once. Empty rows, comments and repeats of the header are passed over."""
        records = self._records()
        size = size or max(1, _BATCH_CELLS // len(self.columns))
        while block := list(islice(records, size)):
            lines, rows = [line for line, _ in block], [cells for _, cells in block]
            yield Batch(self.name, self.columns, rows, lines, self._commas)

    def format_rows(self, rows: Iterable[Sequence[str]]) -> str:
        """Rows as text with this table's delimiter and line ends."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.newline).writerows(rows)
        return text.getvalue()

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        delimiter, header, width = self.delimiter, self.header, len(self.header)
        started = False
        for number, line in self._lines:
            if line[0] == _BOM:  # files joined with cat
                line = line[1:]
            if line[:1] == "#" and line.count(delimiter) < width - 1 and line[:4] != "#N/A":
                continue
            if '"' in line or delimiter == " ":
                cells = self._quoted(number, line)
            else:
                cells = line.rstrip("\r\n").split(delimiter)
            if not (cells and cells[0].strip()) and not "".join(cells).strip():
                continue
            if cells == header or (not started and is_rule(cells)):
                continue
            started = True
            yield number, cells if len(cells) == width else self._fitted(number, line, cells)

    def _quoted(self, number: int, line: str) -> list[str]:
        # Programs write TSV with no quoting, so on a full line a stray quote is just a character.
        whole = self.delimiter == "\t" and line.count("\t") >= len(self.header) - 1
        lines = [line] if whole else chain([line], (more for _, more in self._lines))
        spaced = self.delimiter == " "
        try:
            return next(
                csv.reader(lines, delimiter=self.delimiter, strict=True, skipinitialspace=spaced)
            )
        except csv.Error:
            if whole:
                return line.rstrip("\r\n").split("\t")
            raise VcfscoreError(
                f"{self.name}: line {number}: a quotation mark is not closed at the end of its cell"
            ) from None

    def _fitted(self, number: int, line: str, cells: list[str]) -> list[str]:
        """Spreadsheets add and drop empty cells at the end of a row."""
        width = len(self.header)
        if "".join(cells[width:]).strip() and not self.drops_extra_cells:
            remedy = f"quote cells that hold {self.delimiter!r}, and name every column"
        elif len(cells) < width and line[-1] not in "\r\n":
            remedy = "the file seems to be cut short"
        else:
            return (cells + [""] * width)[:width]
        raise VcfscoreError(
            f"{self.name}: line {number} has {len(cells)} cells and the header {width}: {remedy}"
        )


def find_column(source: str, columns: Sequence[str], names: Iterable[str]) -> int | None:
    keys = list(map(name_key, columns))
    for name in names:
        wanted = name_key(name)
        found = [index for index, column in enumerate(columns) if column == name] or [
            index for index, key in enumerate(keys) if key == wanted
        ]
        if len(found) > 1:
            raise VcfscoreError(f"{source}: {len(found)} columns are named {name}: rename one")
        if found:
            return found[0]
    return None


def require_column(source: str, columns: Sequence[str], names: Sequence[str]) -> int:
    if (column := find_column(source, columns, names)) is None:
        shown = ", ".join(name[:40] for name in columns[:50]) + ", ..." * (len(columns) > 50)
        raise VcfscoreError(f"{source}: has no column {' or '.join(names)}; it has {shown}")
    return column


@contextmanager
def open_table(
    path: Path | str, expect: Collection[str] = (), columns: Sequence[str] | None = None
) -> Iterator[Table]:
    """Open a plain or gzipped table; `-` is standard input."""
    piped = str(path) == "-"
    name = "standard input" if piped else str(path)
    with ExitStack() as stack:
        raw = sys.stdin.buffer if piped else stack.enter_context(Path(path).open("rb"))
        if not piped:
            refuse_cut_bgzf(Path(path))
        gzipped = cast(io.BufferedReader, raw).peek(1)[:1] == b"\x1f"
        stream = gzip.GzipFile(fileobj=raw) if gzipped else raw
        text = io.TextIOWrapper(stream, ENCODING, ENCODING_ERRORS, newline="")
        stack.callback(text.detach)
        yield Table(name, _checked(name, text), expect, columns)


def refuse_cut_bgzf(path: Path) -> None:
    """BGZF that is cut between two blocks is valid gzip: only its missing last block tells."""
    if path.is_file():
        with path.open("rb") as file:
            if is_bgzf(file.read(len(EOF_BLOCK))):
                file.seek(max(0, path.stat().st_size - len(EOF_BLOCK)))
                if file.read() != EOF_BLOCK:
                    raise truncated(str(path), file.tell())


def _checked(name: str, lines: Iterable[str]) -> Iterator[str]:
    try:
        for line in lines:  # noqa: UP028 (yield from would close the stream with the generator)
            yield line
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise VcfscoreError(f"{name}: is cut short or damaged ({error}): copy it again") from None
