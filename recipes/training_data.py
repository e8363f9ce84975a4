"""The shipped model's training inputs, in the forms that `vcfscore train` reads."""

import csv
import gzip
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pysam

from recipes.clinvar import Variant, clinvar_batches
from recipes.inputs import DATA, WORK
from vcfscore.genes.code import (
    ANY_RESIDUE,
    DIGIT_OF_MASK,
    DIGIT_WEIGHTS,
    MASK_OF_LETTER,
    SELENOCYSTEINE,
    codon_states,
    tables,
)
from vcfscore.genes.pack import Pack
from vcfscore.genes.pack_file import write_packs
from vcfscore.training.material import read_variants
from vcfscore.util.atomic import whole_file

EXACT_PACK = WORK / "exact.pack"
# The genes of the deep mutational scans, by the names that Swiss-Prot gives their proteins.
ASSAYED_GENES = {
    **{x: x for x in ["BRCA1", "CALM1", "KCNH2", "MSH2", "PTEN", "SCN5A", "SUMO1", "TPK1", "YAP1"]},
    **{"A4": "APP", "MTHR": "MTHFR", "P53": "TP53", "RASH": "HRAS", "SC6A4": "SLC6A4"},
    **{"SYUA": "SNCA", "TADBP": "TARDBP", "TPOR": "MPL", "UBC9": "UBE2I", "VKOR1": "VKORC1"},
}
# For an allele with several frequencies: overall ones before a maximum over populations.
_FREQUENCY_ORIGINS = ("pejaver", "capice_2022", "capice_2019")
_ABSENT_BENIGN = 0.05  # gnomAD 4 lacks under 2% of ClinVar's benign variants; this is cautious


def table(path: Path) -> Iterator[tuple[Variant, list[str]]]:
    """The rows of a table that starts with chrom, pos, ref and alt."""
    with gzip.open(path, "rt") as lines:
        next(lines)
        for chrom, pos, ref, alt, *rest in (line.rstrip("\n").split("\t") for line in lines):
            yield (chrom.removeprefix("chr"), int(pos), ref, alt), rest


def write_table(path: Path, columns: str, rows: Iterable[tuple[Variant, Iterable[object]]]) -> Path:
    with whole_file(path) as partial, partial.open("w") as file:
        print("#chrom", "pos", "ref", "alt", *columns.split(), sep="\t", file=file)
        file.writelines("\t".join(map(str, (*variant, *rest))) + "\n" for variant, rest in rows)
    return path


def source_config(path: Path, family: str, rows: dict[Variant, list[str]], columns: str) -> str:
    """An indexed source, as TOML. What it has no row for is unknown, not absent."""
    write_table(path, columns, sorted(rows.items()))
    indexed = pysam.tabix_index(str(path), force=True, seq_col=0, start_col=1, end_col=1)
    features = ", ".join(f'{x} = {{ field = "{x}", family = "{family}" }}' for x in columns.split())
    types = ", ".join(f'{x} = "Float"' for x in columns.split())
    return (
        f"[sources.{path.stem}]\npath = '{indexed}'\npreset = 'none'\nassembly = 'GRCh38'\n"
        f"features = {{ {features} }}\ntypes = {{ {types} }}\n"
    )


@cache
def frequencies() -> dict[Variant, list[str]]:
    rows = table(DATA / "training" / "frequency.tsv.gz")
    ranked = sorted(rows, key=lambda row: (-_FREQUENCY_ORIGINS.index(row[1][1]), float(row[1][0])))
    return {variant: [af] for variant, (af, _) in ranked}


def _frequencies_to_train_on() -> dict[Variant, list[str]]:
    """The tables come from databases far smaller than today's gnomAD, which lack a fifth of the
    benign variants. Most of those rows are left out, or absence would count for too little.
    """
    known, labels, random = dict(frequencies()), read_labels(), np.random.default_rng(0)
    benign = [variant for variant in known if labels.get(variant) is False]
    absent = [variant for variant in benign if float(known[variant][0]) == 0]
    kept = round((len(benign) - len(absent)) * _ABSENT_BENIGN / (1 - _ABSENT_BENIGN))
    for row in random.permutation(len(absent))[kept:]:
        del known[absent[row]]
    return known


@cache
def read_labels() -> dict[Variant, bool]:
    with label_files()[0].open() as lines:
        next(lines)
        return {(c, int(p), r, a): y == "1" for c, p, r, a, y in map(str.split, lines)}


def sources_config() -> Path:
    path = WORK / "sources.toml"
    if not path.exists():
        conservation = dict(table(DATA / "training" / "conservation.tsv.gz"))
        path.write_text(
            source_config(WORK / "frequency.tsv", "population", _frequencies_to_train_on(), "af")
            + source_config(
                WORK / "bases.tsv", "conservation", conservation, "phylop100 phastcons100 gerp_rs"
            )
        )
    return path


def label_files() -> tuple[Path, Path]:
    """ClinVar's labels, and the gnomAD variants that it does not list at all."""
    labels, proxies = WORK / "labels.tsv", WORK / "proxies.tsv"
    if not proxies.exists():
        seen = dict.fromkeys(
            variant for variant, _ in table(DATA / "training" / "gnomad_seen.tsv.gz")
        )
        rows = []
        for variants, classes in clinvar_batches():
            for (chrom, pos, ref, alt), name in zip(variants, classes, strict=True):
                variant = chrom.removeprefix("chr"), pos, ref, alt
                seen.pop(variant, None)
                if name in ("p_or_lp", "benign") and alt != ".":
                    rows.append((variant, [int(name == "p_or_lp")]))
        write_table(labels, "label", rows)
        write_table(proxies, "", ((variant, ()) for variant in seen))
    return labels, proxies


def rare_benchmark() -> dict[Variant, dict[str, str]]:
    with (DATA / "benchmarks" / "rare_variants_28_methods.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["chr"], int(row["pos"]), row["ref"], row["alt"]): row for row in rows}


def acmg_benchmark() -> dict[Variant, dict[str, str]]:
    """MAGPIE's test set. It leaves an empty allele blank, and starts an insertion a base early."""
    with (DATA / "benchmarks" / "magpie_acmg_guided.csv").open() as file:
        return {
            (row["Chr"][3:], int(row["Start"]) + (not row["Ref"]), row["Ref"], row["Alt"]): row
            for row in csv.DictReader(file)
        }


def splice_assays() -> dict[Variant, list[str]]:
    return dict(table(DATA / "benchmarks" / "splice_assays.tsv.gz"))


def held_out_file() -> Path:
    """The benchmarks' variants, and any ClinVar indel that may be one of them spelled otherwise."""
    path = WORK / "held_out.tsv"
    if not path.exists():
        variants = [*rare_benchmark(), *acmg_benchmark(), *splice_assays()]
        near = {
            (chrom, at, len(alt) - len(ref))
            for chrom, pos, ref, alt in variants
            if len(ref) != len(alt)
            for at in range(pos - 50, pos + 50)
        }
        labelled = read_variants(label_files()[0])
        variants += [v for v in labelled if (v[0], v[1], len(v[3]) - len(v[2])) in near]
        spelled = ((c, pos - (not ref), ref or "-", alt or "-") for c, pos, ref, alt in variants)
        write_table(path, "", ((variant, ()) for variant in spelled))
    return path


def true_coding_sequences(pack: Pack) -> dict[int, bytes]:
    """By transcript number, for the transcripts whose CDS the reference set has."""
    numbers = {name: number for number, name in enumerate(pack.proteins.transcript.tolist())}
    with gzip.open(DATA / "reference" / "mane_cds_partial.fa.gz") as file:
        entries = (entry.partition(b"\n") for entry in file.read().split(b">")[1:])
    found = {
        numbers.get(head.split()[0], -1): body.replace(b"\n", b"") for head, _, body in entries
    }
    return {n: cds for n, cds in found.items() if n >= 0 and len(cds) == pack.proteins.cds_end[n]}


def with_exact_codons(pack: Pack) -> Pack:
    """The pack as a FASTA would override it, where the true CDS is known. Never shipped."""
    residue, observed = pack.codons.residue.copy(), pack.codons.observed.copy()
    for number, cds in true_coding_sequences(pack).items():
        digits = DIGIT_OF_MASK[MASK_OF_LETTER[np.frombuffer(cds, np.uint8)]].reshape(-1, 3)
        own = slice(first := pack.proteins.first_codon[number], first + len(digits))
        observed[own] = digits @ DIGIT_WEIGHTS
        residue[own][residue[own] != SELENOCYSTEINE] = ANY_RESIDUE
        own_states = codon_states(np.zeros(1, np.uint8), residue[own], observed[own])
        residue[own] = tables().residue[own_states]
    return replace(pack, codons=replace(pack.codons, residue=residue, observed=observed))


def write_exact_pack(pack: Pack, path: Path) -> Path:
    write_packs(path, [with_exact_codons(pack)])
    return path
