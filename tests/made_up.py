"""A small genome with genes, variants and sources on it, none of them real."""

import random
from itertools import product

import pybigtools

from tests.sources.support import GNOMAD, vcf_source

_SENSE = [c for c in map("".join, product("ACGT", repeat=3)) if c not in ("TAA", "TAG", "TGA")]
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_FLANK, _INTRON = 20, 50


def write_genome(folder, genes=12, codons=40):
    """`genome.fa` and `genes.gff3`: two exons a gene, on either strand. Returns the bases."""
    rng, sequence, rows = random.Random(0), "", ["##gff-version 3"]

    def bases(count):
        return "".join(rng.choices("ACGT", k=count))

    for number in range(genes):
        cds, cut = f"ATG{''.join(rng.choices(_SENSE, k=codons - 2))}TAA", codons // 2 * 3
        gene = f"{cds[:cut]}GT{bases(_INTRON - 4)}AG{cds[cut:]}"
        strand, start = "+-"[number % 2], len(sequence) + _FLANK + 1
        sequence += bases(_FLANK) + (gene if strand == "+" else gene[::-1].translate(_COMPLEMENT))
        for kind, first, last, text in (
            ("mRNA", start, len(sequence), f"ID=t{number};gene_name=GENE{number}"),
            ("CDS", start, start + cut - 1, f"Parent=t{number}"),
            ("CDS", start + cut + _INTRON, len(sequence), f"Parent=t{number}"),
        ):
            rows.append(f"chr1\t.\t{kind}\t{first}\t{last}\t.\t{strand}\t0\t{text}")
    (folder / "genome.fa").write_text(f">chr1\n{(sequence := sequence + bases(_FLANK))}\n")
    (folder / "genes.gff3").write_text("\n".join(rows) + "\n")
    return sequence


def snvs(sequence, step=1):
    places = range(0, len(sequence), step)
    return [("chr1", at + 1, sequence[at], "CGTA"["ACGT".index(sequence[at])]) for at in places]


def write_frequencies(path, variants, **options):
    """Like gnomAD's, of two variants in three."""
    rng = random.Random(1)
    rows = [
        "{} {} {} {} AF={:.2g};AN=1000;nhomalt=2".format(*variant, 10 ** rng.uniform(-6, -1))
        for number, variant in enumerate(variants)
        if number % 3
    ]
    return vcf_source(path, rows, GNOMAD | {"nhomalt": "A,Integer"}, **options)


def write_track(path, variants, lengths):
    """A bigWig with a value at each variant."""
    places = sorted({(chrom, pos) for chrom, pos, *_ in variants})
    values = [(chrom, pos - 1, pos, float(pos % 7)) for chrom, pos in places]
    pybigtools.open(str(path), "w").write(lengths, values)
    return path
