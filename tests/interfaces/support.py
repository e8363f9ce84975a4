"""Awkward records in TP53, and an annotated VCF read back in plain Python."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
R175H = "chr17:7675088:C:T"
AWKWARD = [
    ("100", "A", "G", "."),
    ("7675088", "C", "T", "."),
    ("7675088", "C", "A,G,T", "."),
    ("7675088", "C", "*,T", "."),
    ("7675088", "C", "CT,CTTT", "."),
    ("7675088", "CG", "C,TG", "."),
    ("7675088", "CGC", "C,CGCGC,CG", "."),
    ("7675088", "c", "t", "."),
    ("7675088", "A", "T", "."),
    ("7675088", "C", "N", "."),
    ("7675087", "G", "A", "."),  # synonymous, so with an = in its protein change
    ("7660000", "N", "<DEL>", "END=7680000"),
]


def records_of(text):
    return [line.split("\t") for line in text.splitlines() if line[0] != "#"]


def info_by_allele(text):
    """Our fields that have a value, by ID and allele number."""
    found = {}
    for _, _, name, _, alts, _, _, info, *_ in records_of(text):
        pairs = [entry.split("=") for entry in info.split(";") if entry.startswith(("VCF", "gno"))]
        for at in range(alts.count(",") + 1):
            values = {key: listed.split(",")[at] for key, listed in pairs}
            found[name, at + 1] = {key: value for key, value in values.items() if value != "."}
    return found
