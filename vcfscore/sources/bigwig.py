"""A bigWig track, as one row a base."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import PurePath
from threading import Lock

import numpy as np

from vcfscore.alleles.contigs import canonical
from vcfscore.arrays import Ints, ranges, run_starts
from vcfscore.config import SourceSpec
from vcfscore.errors import VcfscoreError
from vcfscore.sources import assemblies
from vcfscore.sources.access import File, buffered
from vcfscore.sources.part import WHOLE_CONTIG, Description, Field, Rows, Windows
from vcfscore.sources.presets import recognise
from vcfscore.sources.text import digits

MAGICS = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")
_FIELDS = {"value": Field("Float", "The track's value")}
_GAP = 1024  # the values in one of the file's blocks, which is inflated whole
_BATCH_BITS = 20


class BigWig:
    def __init__(self, file: File, spec: SourceSpec) -> None:
        import pybigtools

        self._name, self.stamp, self._lock = file.name, file.stamp, Lock()
        with self._reading():
            self._track = track = pybigtools.open(buffered(file))
            # From version 4 on, a file ends with its signature.
            if track.info()["version"] >= 4 and file.read_at(file.size - 4, 4) not in MAGICS:
                raise ValueError
            self._lengths: dict[str, int] = track.chroms()
            self._names = {canonical(name): name for name in self._lengths if self._holds(name)}
        contigs, name = tuple(self._names), PurePath(file.name).name
        self.description = Description(
            file.name,
            "bigWig",
            "base",
            _FIELDS,
            recognise(spec, "base", _FIELDS, file_name=name).name,
            contigs,
            assemblies.stated(self._lengths, "", contigs),
            original_name=name,
        )

    def read(self, contig: str, windows: Windows, fields: Collection[str]) -> Iterator[Rows]:
        name = self._names[contig]
        start, end = np.clip([windows.start, windows.end], 0, self._lengths[name])
        for batch in np.split(
            np.arange(len(start)), run_starts(np.cumsum(end - start) >> _BATCH_BITS)[1:]
        ):
            positions = ranges(start[batch], (end - start)[batch])
            values = self._values(name, positions)
            known = np.isfinite(values)
            positions = positions[known]
            yield Rows(positions, positions + 1, {"value": digits(values[known])})

    def extent(self, contig: str) -> Windows:
        return WHOLE_CONTIG

    def _values(self, name: str, positions: Ints) -> np.typing.NDArray[np.float32]:
        values = np.empty(len(positions), np.float32)
        firsts = np.flatnonzero(np.diff(positions, prepend=-_GAP - 1) > _GAP).tolist()
        with self._reading():
            for first, stop in zip(firsts, [*firsts[1:], len(positions)], strict=False):
                start, end = int(positions[first]), int(positions[stop - 1]) + 1
                found = self._track.values(name, start, end, fillna=None)
                values[first:stop] = found[positions[first:stop] - start]
        return values

    def _holds(self, name: str) -> bool:
        zooms = self._track.zooms()
        rows = self._track.zoom_records(max(zooms), name) if zooms else self._track.records(name)
        return next(rows, None) is not None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (KeyboardInterrupt, SystemExit, VcfscoreError):
            raise
        except BaseException as error:  # the library's panics are no Exceptions
            raise VcfscoreError(
                f"{self._name}: this bigWig is truncated or damaged; copy it again"
            ) from error
