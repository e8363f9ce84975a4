"""ClinVar's alleles on GRCh38: the labels, and the only reference bases that the inputs hold."""

import lzma
from collections.abc import Iterator
from itertools import islice

from recipes.inputs import MOLAMOLA

Variant = tuple[str, int, str, str]


def clinvar_batches() -> Iterator[tuple[list[Variant], list[str]]]:
    """Alleles with their classes: p_or_lp, benign, vus or conflicting."""
    with lzma.open(MOLAMOLA.file("molamola/data/clinvar.hg38.tsv.xz"), "rt") as lines:
        next(lines)
        while rows := [line.split() for line in islice(lines, 200_000)]:
            yield [(row[0], int(row[1]), row[2], row[3]) for row in rows], [row[4] for row in rows]
