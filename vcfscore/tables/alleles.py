"""The alleles in the rows of a table that is to be scored."""

import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from vcfscore.alleles.table import Alleles
from vcfscore.arrays import Ints, offsets, owners
from vcfscore.config import assembly_named
from vcfscore.errors import UsageError, VcfscoreError
from vcfscore.tables.cells import Batch
from vcfscore.tables.table import Table, find_column, open_table
from vcfscore.tables.variants import VARIANT_NAMES, Variant, VariantColumns

_ANNOVAR_COLUMNS = ("Chr", "Start", "End", "Ref", "Alt")
_ANNOVAR_ROW = re.compile(r"[\w.]+ \d+ \d+ ([ACGTN]+|[-0]) ([ACGTN]+|[-0])", re.IGNORECASE)
_ASSEMBLY_COLUMNS = ("assembly", "build", "genome_build", "NCBI_Build")
_PREVIEW = 2_000


@contextmanager
def open_variant_table(path: Path) -> Iterator[Table]:
    """ANNOVAR's own input has no header row, and is given one."""
    with ExitStack() as stack:
        table = stack.enter_context(open_table(path, VARIANT_NAMES))
        if table.preamble.startswith("##fileformat=VCF"):
            raise VcfscoreError(f"{table.name}: is a VCF; use vcfscore annotate")
        if _ANNOVAR_ROW.fullmatch(" ".join(table.header[:5])):
            others = (f"Otherinfo{n}" for n in range(1, len(table.header) - 4))
            table = stack.enter_context(open_table(path, columns=[*_ANNOVAR_COLUMNS, *others]))
        VariantColumns.of(table.name, table.columns)
        yield table


def previewed_alleles(path: Path) -> Generator[Alleles, None, None]:
    with open_variant_table(path) as table:
        for batch in table.batches(_PREVIEW):
            yield RowAlleles.of(batch).alleles


def stated_assembly(path: Path) -> str | None:
    """That of the first rows, if the table has a column for it."""
    with open_variant_table(path) as table:
        first = next(table.batches(100), None)
        return next(filter(None, _assemblies(first)[1]), None) if first else None


def refuse_other_assemblies(batch: Batch, assembly: str | None) -> None:
    """ClinVar's variant_summary, for one, lists each variant on both."""
    column, named = _assemblies(batch)
    if assembly and (others := set(named) - {assembly, None}):
        problem = f"is not the run's {assembly}; score each assembly apart, or correct the column"
        raise batch.error(named.index(others.pop()), column, problem)


def _assemblies(batch: Batch) -> tuple[int, list[str | None]]:
    column = find_column(batch.source, batch.columns, _ASSEMBLY_COLUMNS)
    return (0, []) if column is None else (column, batch.parsed(column, _assembly))


def _assembly(cell: str) -> str | None:
    name = re.split(r"[./]", cell.strip())[0]  # GRCh38.p14, GRCh37/hg19
    try:
        return assembly_named(f"GRCh{name}" if name.isdigit() else name)
    except UsageError:
        return name if name.lower() in ("36", "hg18", "ncbi36") else None


@dataclass(frozen=True)
class RowAlleles:
    alleles: Alleles
    counts: Ints  # by row: 0 where it holds no variant, and over 1 where ALT is a list

    @classmethod
    def of(cls, batch: Batch) -> Self:
        columns = VariantColumns.of(batch.source, batch.columns)
        rows = columns.read(batch)
        counts = np.array([row[3].count(",") + 1 if row else 0 for row in rows], np.int64)
        variants = list(filter(None, rows))
        if len(variants) < counts.sum():
            variants = [each for variant in variants for each in _split(variant)]
        # ANNOVAR writes 0 for a REF that is too long to spell out.
        variants = [(*x[:2], "N", "<DEL>") if x[2] == "0" and not x[3] else x for x in variants]
        alleles, row = Alleles.of(variants), owners(counts)
        if (alleles.pos < 1).any():
            raise batch.error(row[alleles.pos.argmin()], columns.pos, "is not counted from 1")
        if columns.end is not None:
            _read_ends(alleles, batch, row, columns.end)
        return cls(alleles, counts)

    def by_row(self, values: list[str], joint: str, absent: str) -> list[str]:
        """A cell for each row, from a value for each allele. In a list, `.` is no value."""
        if (self.counts == 1).all():
            return values
        cells = [absent] * len(self.counts)
        spans = zip(offsets(self.counts).tolist(), self.counts.tolist(), strict=True)
        for row, (first, count) in enumerate(spans):
            if own := values[first : first + count]:
                cells[row] = joint.join(value or "." for value in own) if any(own) else ""
        return cells


def _split(variant: Variant) -> list[Variant]:
    return [(*variant[:3], alt.strip(" -")) for alt in variant[3].split(",")]


def _read_ends(alleles: Alleles, batch: Batch, row: Ints, column: int) -> None:
    """Give symbolic alleles their span, and refuse the zero-based starts of a BED file."""
    stated = _stated_ends(batch, column)[row]
    symbolic = alleles.alt.at(0) == ord("<")
    alleles.end[symbolic] = np.maximum(alleles.end, stated)[symbolic]
    snv = (alleles.ref.length == 1) & (alleles.alt.length == 1)
    if snv.any() and (stated == alleles.pos + 1)[snv].all():
        raise batch.error(
            row[snv.argmax()], column, "is one past the start, as in BED; count starts from 1"
        )


def _stated_ends(batch: Batch, column: int) -> Ints:
    given = np.array([bool(text) for text in batch.text(column)], bool)
    ends = np.zeros(len(batch), np.int64)
    ends[given] = batch.where(given).integers(column)
    return ends
