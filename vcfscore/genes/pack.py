"""The pack: gene models, coding sequence, gene values and residue tracks.

Three coordinates, all zero-based and half-open:
- genome: the contig's number times 2**32, plus the position;
- axis: the transcripts laid end to end, introns included, each read from 5' to 3';
- cDNA: the same without introns, counted from the transcript's first codon.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from vcfscore.alleles.contigs import canonical
from vcfscore.arrays import Bools, Bytes, Columns, Floats, Ints
from vcfscore.container import MALFORMED, Format, read_container, write_container
from vcfscore.errors import VcfscoreError
from vcfscore.genes.intervals import Intervals
from vcfscore.ragged import Ragged

PACK_FORMAT = Format("pack", 1, "build it again with vcfscore pack build")
EMBEDDED = Path(str(files("vcfscore"))) / "data" / "mane.pack"
CONTIG_BITS = 32
DOMAIN_KINDS = ("domain", "signal_peptide", "membrane", "extracellular", "cytoplasmic")
GENE_VALUES = (
    "lof_ratio",
    "lof_ratio_upper",
    "lof_expected",
    "lof_z",
    "pli",
    "p_recessive",
    "missense_ratio",
    "missense_z",
    "synonymous_z",
    "rvis_percentile",
    "paralogs",
)


@dataclass(frozen=True)
class Proteins(Columns):
    """What each transcript has on any assembly."""

    transcript: Ragged
    gene: Ragged
    gene_id: Ragged
    secondary: Bools  # neither MANE Select nor otherwise its gene's first choice
    code: Bytes
    first_codon: Ints  # where its codons begin in `Codons`
    cds_start: Ints  # above 0 where the first codon is incomplete
    cds_end: Ints  # with the stop codon
    has_start: Bools
    has_stop: Bools
    last_junction: Ints  # cDNA; far negative without introns
    exon_count: Ints
    values: Floats  # [transcript, GENE_VALUES]
    track_mean: Floats  # of `Codons.sensitivity`; NaN without a track


@dataclass(frozen=True)
class Codons(Columns):
    residue: Bytes
    observed: Bytes
    sensitivity: Bytes  # how badly the residue takes change, from 1 up; 0 without a track
    profile: Bytes  # a row of `Pack.profiles`; 0 without a track


@dataclass(frozen=True)
class Exons(Columns):
    """In axis order. An exon that a lift broke has a row for each piece."""

    transcript: Ints
    start: Ints  # axis
    end: Ints
    cdna: Ints
    key: Ints  # `cdna` made unique among transcripts by `cdna_key`
    size: Ints  # of the whole exon
    acceptor: Bools  # whether an intron ends at `start`
    donor: Bools


@dataclass(frozen=True)
class Placement:
    """Where the transcripts lie on one assembly."""

    strand: Ints  # by transcript: 1 or -1
    origin: Ints  # a boundary between bases is at axis = origin + strand * genome
    start: Ints  # axis
    end: Ints
    exons: Exons
    donors: Ints  # axis, sorted
    acceptors: Ints
    sites: Intervals  # genome: coding sequence and splice regions, labelled by exon
    gaps: Intervals  # genome: coding genes or their parts that have no model, labelled by name
    gap_genes: Ragged


@dataclass(frozen=True)
class Pack:
    name: str
    assembly: str | None
    contigs: Mapping[str, int]  # canonical name to number
    proteins: Proteins
    codons: Codons
    profiles: Floats  # [profile, 2, amino acid]: log-probability, and added log-odds of harm
    domains: Intervals  # in `codons`, labelled by DOMAIN_KINDS
    placement: Placement
    checksum: str = ""

    def genome(self, contigs: Sequence[str], contig: Ints, position: Ints) -> Ints:
        """Genome coordinates, which on a contig that the pack lacks lie beyond all genes."""
        numbers = [self.contigs.get(canonical(name), len(self.contigs)) for name in contigs]
        origins = np.array(numbers, np.int64) << CONTIG_BITS
        return np.asarray(origins[contig] + np.clip(position, -1, 1 << CONTIG_BITS - 1))

    def codon_counts(self) -> Ints:
        return (self.proteins.cds_end + 2) // 3

    def coding_spans(self, contig: str, margin: int = 0) -> tuple[Ints, Ints]:
        """The merged stretches of a contig, widened by a margin, where alleles get a class."""
        if contig not in self.contigs:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        origin = self.contigs[contig] << CONTIG_BITS
        parts = [
            part[slice(*np.searchsorted(part.start, [origin, origin + (1 << CONTIG_BITS)]))]
            for part in (self.placement.sites, self.placement.gaps)
        ]
        start = np.maximum(np.concatenate([part.start for part in parts]) - origin - margin, 0)
        end = np.concatenate([part.end for part in parts]) - origin + margin
        return Intervals.of(start, end, start).merged()


def cdna_key(transcript: Ints, cdna: Ints) -> Ints:
    return (transcript << 32) + cdna


def write_packs(path: Path, packs: Sequence[Pack]) -> None:
    """Write one pack, or several that differ only in their assembly."""
    first = packs[0]
    arrays = {"profiles": first.profiles}
    for part in ("proteins", "codons", "domains"):
        arrays |= _flattened(part, getattr(first, part))
    for number, pack in enumerate(packs):
        arrays |= _flattened(f"placement{number}", pack.placement)
    placements = [{"assembly": pack.assembly, "contigs": list(pack.contigs)} for pack in packs]
    write_container(path, PACK_FORMAT, {"name": first.name, "placements": placements}, arrays)


@cache
def embedded_pack(assembly: str) -> Pack:
    return open_pack(EMBEDDED, assembly)


def open_pack(path: Path, assembly: str | None = None) -> Pack:
    stored = read_container(path, PACK_FORMAT)
    try:
        placements = stored.metadata["placements"]
        assemblies = [placement["assembly"] for placement in placements]
        if assembly and assemblies != [None] and assembly not in assemblies:
            raise VcfscoreError(
                f"{path}: the pack is for {assemblies[0]}, but the input is {assembly}; "
                f"give a pack for {assembly}"
            )
        number = assemblies.index(assembly) if assembly in assemblies else 0
        pack = Pack(
            stored.metadata["name"],
            assemblies[number],
            {name: index for index, name in enumerate(placements[number]["contigs"])},
            _restored("proteins", Proteins, stored.arrays),
            _restored("codons", Codons, stored.arrays),
            stored.arrays["profiles"],
            _restored("domains", Intervals, stored.arrays),
            _restored(f"placement{number}", Placement, stored.arrays),
            stored.checksum,
        )
        if path != EMBEDDED:  # which a test checks, so that no run has to
            from vcfscore.genes.soundness import is_sound

            if not is_sound(pack):
                raise PACK_FORMAT.damaged(path)
    except MALFORMED as error:
        raise PACK_FORMAT.damaged(path) from error
    return pack


_Table = TypeVar("_Table")
_NESTED = (Ragged, Intervals, Exons)
_DTYPES = {Bools: np.bool_, Bytes: np.uint8, Floats: np.float64, Ints: np.int64}


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Coordinates as their differences, which compress to half the size."""
    if array.dtype != np.int64:
        return array
    steps = np.diff(array, prepend=0)
    return steps.astype(np.int32) if np.abs(steps).max(initial=0) < 1 << 31 else steps


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    return np.cumsum(array, dtype=np.int64) if array.dtype.kind == "i" else array


def _flattened(prefix: str, table: Any) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {}
    for field in fields(table):
        name, value = f"{prefix}.{field.name}", getattr(table, field.name)
        arrays |= _flattened(name, value) if field.type in _NESTED else {name: _narrowed(value)}
    return arrays


def _restored(prefix: str, kind: type[_Table], arrays: Mapping[str, NDArray[Any]]) -> _Table:
    values = {}
    for field in fields(cast(Any, kind)):
        name, nested = f"{prefix}.{field.name}", cast(Any, field.type)
        if nested in _NESTED:
            values[field.name] = _restored(name, nested, arrays)
            continue
        values[field.name] = array = _widened(arrays[name])
        if array.dtype != _DTYPES[nested] or (array.ndim != 1 and nested is not Floats):
            raise TypeError(name)
    return kind(**values)
