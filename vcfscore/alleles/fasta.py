"""A reference genome in an indexed FASTA file."""

from pathlib import Path
from threading import Lock

import numpy as np

from vcfscore.alleles.contigs import canonical
from vcfscore.alleles.normalise import UPPER
from vcfscore.arrays import Bytes, Ints, offsets, run_starts
from vcfscore.errors import VcfscoreError

# Positions are fetched in whole tiles, and neighbouring tiles in one call.
_TILE_BITS = 8
_TILE = 1 << _TILE_BITS


class Fasta:
    """A `Reference` that threads can share."""

    def __init__(self, path: Path) -> None:
        import pysam

        self.path = path
        path.stat()
        pysam.set_verbosity(0)
        try:
            self._file = pysam.FastaFile(str(path))
        except (OSError, ValueError) as error:
            raise VcfscoreError(
                f"{path}: cannot be read as an indexed FASTA; "
                "leave it uncompressed or compress it with bgzip, then run samtools faidx on it"
            ) from error
        self._names = {canonical(name): name for name in reversed(self._file.references)}
        self.lengths = {
            contig: self._file.get_reference_length(name) for contig, name in self._names.items()
        }
        self._lock = Lock()

    def bases(self, contig: str, positions: Ints) -> Bytes:
        found = np.full(len(positions), ord("N"), np.uint8)
        inside = (positions >= 0) & (positions < self.lengths.get(contig, 0))
        if not inside.any():
            return found
        positions = positions[inside]
        tile = positions >> _TILE_BITS
        tiles = np.unique(tile[run_starts(tile)])
        first = run_starts(tiles - np.arange(len(tiles)))
        starts, lengths = tiles[first] * _TILE, np.diff(first, append=len(tiles)) * _TILE
        text = "".join(
            self._fetch(contig, start, min(start + length, self.lengths[contig]))
            for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
        )
        piece = np.searchsorted(starts, positions, "right") - 1
        letters = np.frombuffer(text.encode(), np.uint8)
        found[inside] = UPPER.take(letters[positions + (offsets(lengths) - starts)[piece]])
        return found

    def _fetch(self, contig: str, start: int, end: int) -> str:
        try:
            with self._lock:
                text = self._file.fetch(self._names[contig], start, end)
        except (OSError, ValueError):
            text = ""
        if len(text) != end - start:
            raise VcfscoreError(
                f"{self.path}: cannot read {contig}:{start + 1}-{end}; "
                "the file is cut short or its index is stale: run samtools faidx again"
            )
        return text
