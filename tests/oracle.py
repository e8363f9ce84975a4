"""Ensembl VEP's output as an oracle."""

import gzip
from dataclasses import dataclass
from urllib.parse import unquote

from vcfscore.genes.terms import Term

SETS = {
    "chr21": ("chr21/genes.gff3.gz", "chr21/chr21_slice.fa.gz"),
    "refseq": ("chr21/refseq.gff.gz", "chr21/chr21_slice.fa.gz"),
    "multigene": ("multigene/multi.gff3.gz", "multigene/multi.fa.gz"),
}


@dataclass
class VepCall:
    term: str  # the most severe coding or splice term, or ""
    amino_acids: str
    hgvs: str
    terms: str


def read_vep(path):
    """The alleles of a VEP output, and for each its calls by transcript without the version."""
    alleles, calls = [], []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
        for line in lines:
            if line.startswith("##INFO=<ID=CSQ"):
                names = line.split("Format: ")[1].rstrip('">\n').split("|")
            if line.startswith("#") or "CSQ=" not in line:
                continue
            chrom, pos, _, ref, alts, _, _, info = line.rstrip("\n").split("\t")[:8]
            entries = info.split("CSQ=")[1].split(";")[0].split(",")
            entries = [dict(zip(names, entry.split("|"), strict=True)) for entry in entries]
            for number, alt in enumerate(alts.split(","), 1):
                own = [entry for entry in entries if entry["ALLELE_NUM"] == str(number)]
                alleles.append((chrom, int(pos), ref, alt))
                calls.append({entry["Feature"].split(".")[0]: _call(entry) for entry in own})
    return alleles, calls


def _call(entry):
    terms = [Term[name] for name in entry["Consequence"].split("&") if name in Term.__members__]
    hgvs = unquote(entry["HGVSp"].partition(":")[2])
    return VepCall(
        min(terms).name if terms else "", entry["Amino_acids"], hgvs, entry["Consequence"]
    )
