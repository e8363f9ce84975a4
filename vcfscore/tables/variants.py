"""The columns that place a variant, as VCF, ANNOVAR and ClinVar name and spell them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vcfscore.tables.cells import Batch, is_missing
from vcfscore.tables.table import find_column, require_column

Variant = tuple[str, int, str, str]  # as `Alleles.of` takes them

_CHROM = ("chrom", "chr", "chromosome", "contig")
_POS = ("PositionVCF", "pos", "position", "pos(1-based)", "start")
_REF = ("ReferenceAlleleVCF", "ref", "ReferenceAllele", "reference")
_ALT = ("AlternateAlleleVCF", "alt", "AlternateAllele", "alternate")
VARIANT_NAMES = (*_CHROM, *_POS, *_REF, *_ALT)


def _allele(cell: str) -> str | None:
    return "" if cell.strip() == "-" else None if is_missing(cell) else cell.strip()


@dataclass(frozen=True)
class VariantColumns:
    chrom: int
    pos: int
    ref: int
    alt: int
    end: int | None

    @classmethod
    def of(cls, source: str, columns: Sequence[str]) -> Self:
        chrom, pos, ref, alt = (
            require_column(source, columns, names) for names in (_CHROM, _POS, _REF, _ALT)
        )
        return cls(chrom, pos, ref, alt, find_column(source, columns, ("end", "stop")))

    def read(self, batch: Batch) -> list[Variant | None]:
        """None for a row with no alleles. `-` becomes an empty allele."""
        refs, alts = batch.parsed(self.ref, _allele), batch.parsed(self.alt, _allele)
        chroms = batch.text(self.chrom)
        whole = np.array(
            [
                bool(chrom and (ref or alt)) and None not in (ref, alt)
                for chrom, ref, alt in zip(chroms, refs, alts, strict=True)
            ],
            bool,
        )
        pos = np.zeros(len(batch), np.int64)
        pos[whole] = batch.where(whole).integers(self.pos)
        # ANNOVAR and ClinVar start an insertion at the base before it; Ensembl at the base after,
        # which shows as an end below the start.
        inserted = whole & np.array([ref == "" for ref in refs], bool)
        ends = pos[inserted] if self.end is None else batch.where(inserted).integers(self.end)
        pos[inserted] += ends >= pos[inserted]
        rows = zip(whole.tolist(), chroms, pos.tolist(), refs, alts, strict=True)
        return [
            (chrom, at, ref or "", alt or "") if ok else None for ok, chrom, at, ref, alt in rows
        ]
