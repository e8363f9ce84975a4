"""A reference genome in an indexed FASTA file."""

from pathlib import Path
from threading import Lock

import numpy as np

from vcfscore.alleles.contigs import canonical
from vcfscore.alleles.normalise import UPPER
from vcfscore.arrays import Bytes, Ints, offsets, run_starts
from vcfscore.errors import VcfscoreError

# A fetch costs about the same up to this size, and the calls on a chunk ask for the same places.
_TILE_BITS, _KEPT_TILES = 14, 3072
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
        counts = np.array([length // _TILE + 1 for length in self.lengths.values()], np.int64)
        self._first_tile = dict(zip(self.lengths, offsets(counts).tolist(), strict=True))
        self._slot_of = np.full(counts.sum(), -1)
        self._tile_in, self._next_slot = np.full(_KEPT_TILES, -1), 0
        self._letters = np.empty(_KEPT_TILES * _TILE, np.uint8)
        self._lock = Lock()

    def bases(self, contig: str, positions: Ints) -> Bytes:
        found = np.full(len(positions), ord("N"), np.uint8)
        waiting = np.flatnonzero((positions >= 0) & (positions < self.lengths.get(contig, 0)))
        with self._lock:
            while len(waiting):
                wanted = positions[waiting]
                tile = (wanted >> _TILE_BITS) + self._first_tile[contig]
                slot = self._slot_of[tile]
                kept = slot >= 0
                found[waiting] = self._letters.take(slot << _TILE_BITS | wanted & _TILE - 1)
                waiting, tile = waiting[~kept], tile[~kept]
                if len(waiting):
                    self._load(contig, np.unique(tile[run_starts(tile)])[:_KEPT_TILES])
        return UPPER.take(found)

    def _load(self, contig: str, tiles: Ints) -> None:
        """In place of the tiles that were loaded longest ago."""
        slots = (self._next_slot + np.arange(len(tiles))) % _KEPT_TILES
        old = self._tile_in[slots]
        self._slot_of[old[old >= 0]], self._tile_in[slots] = -1, -1
        letters, length = self._letters.data, self.lengths[contig]
        starts = (tiles - self._first_tile[contig]) * _TILE
        for at, start in zip((slots * _TILE).tolist(), starts.tolist(), strict=True):
            text = self._fetch(contig, start, min(start + _TILE, length))
            letters[at : at + len(text)] = text
        self._slot_of[tiles], self._tile_in[slots], self._next_slot = slots, tiles, slots[-1] + 1

    def _fetch(self, contig: str, start: int, end: int) -> bytes:
        try:
            text = self._file.fetch(self._names[contig], start, end).encode()
        except (OSError, ValueError):
            text = b""
        if len(text) != end - start:
            raise VcfscoreError(
                f"{self.path}: cannot read {contig}:{start + 1}-{end}; "
                "the file is cut short or its index is stale: run samtools faidx again"
            )
        return text
