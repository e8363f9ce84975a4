"""Move gene models from GRCh38 to GRCh37, piece by piece, and mark what does not move."""

import gzip
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from recipes.inputs import GWASLAB
from vcfscore.alleles.contigs import MITOCHONDRION, canonical
from vcfscore.genes.layout import Gap, GeneModel, Piece
from vcfscore.genes.splicing import ACCEPTOR_REACH

_LONGEST_GAP = 500_000


class _Block(NamedTuple):
    """A boundary between `start` and `end` lifts to `shift + sign * boundary` on `contig`."""

    start: int
    end: int
    contig: str
    sign: int
    shift: int

    def span(self, start: int, end: int) -> tuple[int, int]:
        low, high = sorted(self.shift + self.sign * at for at in (start, end))
        return low, high


class Chain:
    def __init__(self) -> None:
        self._blocks: dict[str, list[_Block]] = defaultdict(list)
        with gzip.open(GWASLAB.file("gwaslab/data/chains/hg38ToHg19.over.chain.gz"), "rt") as lines:
            for row in filter(None, map(str.split, lines)):
                if row[0] == "chain":
                    blocks, here = self._blocks[canonical(row[2])], int(row[5])
                    contig, sign = canonical(row[7]), 1 if row[9] == "+" else -1
                    there = int(row[10]) if sign > 0 else int(row[8]) - int(row[10])
                    continue
                size, skip_here, skip_there = map(int, [*row, "0", "0"][:3])
                block = _Block(here, here + size, contig, sign, there - sign * here)
                if blocks and blocks[-1][2:] == block[2:] and 0 <= here - blocks[-1].end <= 10:
                    block = block._replace(start=blocks.pop().start)  # only substitutions between
                blocks.append(block)
                here, there = here + size + skip_here, there + sign * (size + skip_there)
        for blocks in self._blocks.values():
            blocks.sort()

    def _overlaps(self, contig: str, start: int, end: int) -> Iterator[tuple[int, int, _Block]]:
        blocks = self._blocks[contig]
        for index in range(bisect_right(blocks, start, key=lambda block: block.end), len(blocks)):
            block = blocks[index]
            if block.start >= end:
                return
            yield max(start, block.start), min(end, block.end), block

    def gaps(self, gap: Gap) -> list[Gap]:
        """Where a stretch lifts to; if none of it does, the hole between its lifted neighbours."""
        if gap.contig == MITOCHONDRION:  # GRCh37 has the same sequence, and hg19 nearly so
            return [gap]
        if parts := list(self._overlaps(gap.contig, gap.start, gap.end)):
            return [Gap(block.contig, *block.span(*span), gap.gene) for *span, block in parts]
        blocks = self._blocks[gap.contig]
        after = bisect_right(blocks, gap.start, key=lambda block: block.end)
        if 0 < after < len(blocks):
            left, right = blocks[after - 1 : after + 1]
            low, high = sorted(
                (left.span(left.end, left.end)[0], right.span(right.start, right.start)[0])
            )
            if left.contig == right.contig and high - low < _LONGEST_GAP:
                return [Gap(left.contig, low, high + 1, gap.gene)]
        return []

    def model(self, model: GeneModel) -> tuple[GeneModel, list[Gap]]:
        parts = [
            (piece, *overlap)
            for piece in model.pieces
            for overlap in list(self._overlaps(model.contig, piece.start, piece.end))[
                :: model.strand
            ]
        ]
        lengths: Counter[tuple[str, int]] = Counter()
        for piece, start, end, block in parts:
            cdna = _cdna(model, piece, start, end)
            coding = min(cdna + end - start, model.cds_end) - max(cdna, 0)
            lengths[block.contig, block.sign] += max(coding, 0)
        if not any(lengths.values()):
            return replace(model, pieces=()), [g for gap in model.gaps() for g in self.gaps(gap)]

        (contig, sign), _ = lengths.most_common(1)[0]
        strand = model.strand * sign
        pieces: list[Piece] = []
        for piece, start, end, block in parts:
            low, high = block.span(start, end)
            cdna = _cdna(model, piece, start, end)
            if (block.contig, block.sign) == (contig, sign):
                acceptor = piece.acceptor and cdna == piece.cdna
                donor = piece.donor and cdna + end - start == piece.cdna + piece.size
                pieces.append(Piece(low, high, cdna, piece.size, acceptor, donor))
        lifted = replace(model, contig=contig, strand=strand, pieces=_in_order(pieces, strand))
        return lifted, self._left_behind(model, lifted)

    def _left_behind(self, model: GeneModel, lifted: GeneModel) -> list[Gap]:
        """Gaps over the breaks in the lifted CDS, and over wherever its missing exons went."""
        gaps = []
        for one, other in pairwise(lifted.pieces):
            reached = one.cdna + one.end - one.start
            whole = one.donor and other.acceptor and reached == other.cdna
            if not whole and reached < model.cds_end and other.cdna > 0:
                low, high = min(one.end, other.end), max(one.start, other.start)
                gaps.append(Gap(lifted.contig, low - 3, high + 3, model.gene))
        last = lifted.pieces[-1]
        first_cdna, last_cdna = lifted.pieces[0].cdna, last.cdna + last.end - last.start
        for piece, gap in zip(model.coding_pieces(), model.gaps(), strict=True):
            if (
                max(piece.cdna, 0) < first_cdna
                or min(piece.cdna + piece.size, model.cds_end) > last_cdna
            ):
                gaps += self.gaps(gap)
        if first_cdna > 0 or last_cdna < model.cds_end:
            edge = lifted.pieces[0] if first_cdna > 0 else last
            at = edge.start if (first_cdna > 0) == (lifted.strand > 0) else edge.end
            missing = max(first_cdna, model.cds_end - last_cdna) + ACCEPTOR_REACH
            span = (at - missing, at) if at == edge.start else (at, at + missing)
            gaps.append(Gap(lifted.contig, *span, model.gene))
        return gaps


def _cdna(model: GeneModel, piece: Piece, start: int, end: int) -> int:
    return piece.cdna + (start - piece.start if model.strand > 0 else piece.end - end)


def _in_order(pieces: list[Piece], strand: int) -> tuple[Piece, ...]:
    """The chain of pieces, each downstream of the last, that keeps the most of them."""
    chains: list[tuple[Piece, ...]] = []
    for piece in pieces:
        fitting = (
            chain
            for chain in chains
            if 0
            <= (piece.start - chain[-1].end if strand > 0 else chain[-1].start - piece.end)
            < 2e6
        )
        chains.append((*max(fitting, key=len, default=()), piece))
    return max(chains, key=len)
