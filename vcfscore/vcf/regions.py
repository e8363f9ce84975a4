"""Regions, spelled as for bcftools."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from vcfscore.alleles.contigs import canonical
from vcfscore.arrays import Bools, Ints
from vcfscore.errors import UsageError, VcfscoreError
from vcfscore.vcf.bgzf import GZIP_MAGIC
from vcfscore.vcf.index import merge_spans
from vcfscore.vcf.records import Records

_CONTIG_END = 1 << 60
_NUMBER = r"[0-9]{1,16}(?:\.[0-9]{1,9})?(?:[eE][0-9]|[kKmMgG])?"
_RANGE = re.compile(rf"({_NUMBER})(-({_NUMBER})?)?")
_BRACED = re.compile(r"\{(.+)\}(?::(.*))?")
_EXPONENTS = {"k": "e3", "m": "e6", "g": "e9"}
_POSITION = re.compile("[0-9]{1,16}")
_NOT_ROWS = ("#", "track ", "browser ")


class Regions:
    """Zero-based, half-open spans. `by_pos` takes a record only if its POS is inside."""

    def __init__(self, spans: Iterable[tuple[str, int, int]], by_pos: bool = False) -> None:
        listed: dict[str, list[tuple[int, int]]] = {}
        self.names: dict[str, str] = {}  # as first written, by canonical name
        for contig, start, end in spans:
            self.names.setdefault(canonical(contig), contig)
            listed.setdefault(canonical(contig), []).append((start, end))
        self._spans = {contig: merge_spans(*np.array(rows).T) for contig, rows in listed.items()}
        self.by_pos = by_pos

    @classmethod
    def parse(cls, text: str, by_pos: bool = False) -> Self:
        """`chr`, `chr:pos`, `chr:from-to` or `chr:from-`, parted by commas."""
        if re.search(r":[0-9]{1,3}(,[0-9]{3})+(-|$)|-[0-9]{1,3}(,[0-9]{3})+(,|$)", text):
            raise UsageError(f"-r {text}: commas part regions; write positions without them")
        return cls(map(_parse_region, text.split(",")), by_pos)

    @classmethod
    def read(cls, path: Path, by_pos: bool = False) -> Self:
        """A BED file by its name, or else CHROM, POS and perhaps END, counted from one."""
        try:
            regions = cls(_read_rows(path), by_pos)
        except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
            raise VcfscoreError(f"{path}: cannot be read as text: {error}") from None
        if not regions.names:
            raise VcfscoreError(f"{path}: holds no regions")
        return regions

    def on(self, contig: str) -> tuple[Ints, Ints]:
        none = np.zeros(0, np.int64)
        return self._spans.get(canonical(contig), (none, none))

    def in_order(self, contigs: Sequence[str]) -> list[str]:
        """Those of a file's contigs that have regions, in the order that the regions came in."""
        rank = {contig: number for number, contig in enumerate(self._spans)}
        wanted = (contig for contig in contigs if canonical(contig) in rank)
        return sorted(wanted, key=lambda contig: rank[canonical(contig)])

    def absent_from(self, contigs: Iterable[str]) -> list[str]:
        known = set(map(canonical, contigs))
        return [written for contig, written in self.names.items() if contig not in known]

    def select(self, records: Records) -> Bools:
        next_start = np.full(len(records), _CONTIG_END)
        for number, contig in enumerate(records.contigs):
            start, end = self.on(contig)
            if len(start):
                rows = np.flatnonzero(records.contig == number)
                ahead = np.searchsorted(end, np.maximum(records.pos[rows], 1))
                next_start[rows] = np.append(start, _CONTIG_END)[ahead]
        inside = next_start < np.maximum(records.pos, 1)
        if not self.by_pos and len(rows := np.flatnonzero(~inside & (next_start < _CONTIG_END))):
            inside[rows] = next_start[rows] < records.indexed_ends(rows)
        return inside


def _parse_region(text: str) -> tuple[str, int, int]:
    text = text.strip()
    if braced := _BRACED.fullmatch(text):
        contig, span = braced[1], braced[2] or ""
    else:
        contig, _, span = text.partition(":")
    if contig and not span:
        return contig, 0, _CONTIG_END
    if contig and (found := _RANGE.fullmatch(span)):
        first = _position(found[1])
        last = _position(found[3]) if found[3] else _CONTIG_END if found[2] else first
        if first <= last:
            return contig, max(first - 1, 0), max(last, 1)
    raise UsageError(
        f"-r: {text!r} is no region; write chr1, chr1:100, chr1:100-200 or chr1:100-, "
        "with {braces} around a name that holds a colon"
    )


def _position(text: str) -> int:
    number = float(re.sub("[kmg]", lambda unit: _EXPONENTS[unit[0]], text.lower()))
    return min(round(number), _CONTIG_END)


def _read_rows(path: Path) -> Iterator[tuple[str, int, int]]:
    name = re.sub(r"\.b?gz$", "", path.name.lower())
    is_bed, is_vcf = name.endswith(".bed"), name.endswith(".vcf")
    with path.open("rb") as file:
        lines = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        for number, raw in enumerate(lines, 1):
            line = raw.decode().removeprefix("\ufeff")
            is_vcf |= line.startswith("##fileformat=VCF")
            if line.startswith(_NOT_ROWS) or not line.strip():
                continue
            contig, *rest = line.split(maxsplit=3)[: 2 if is_vcf else 3]
            if not rest and not is_bed and ":" not in contig:
                yield contig, 0, _CONTIG_END
                continue
            if len(rest) == 2 and not is_bed and not _POSITION.fullmatch(rest[1]):
                rest.pop()
            if len(rest) > is_bed and all(map(_POSITION.fullmatch, rest)):
                first, last = int(rest[0]), int(rest[-1])
                if first <= last:
                    yield contig, first if is_bed else max(first - 1, 0), last
                    continue
            raise VcfscoreError(
                f"{path}: line {number}: expected a contig, a start and an end at or after it, "
                "parted by tabs; put # before a title row"
            )
