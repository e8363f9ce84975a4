import csv
import gzip

import numpy as np
import pytest

from vcfscore.alleles.batch import Alleles
from vcfscore.config import Settings
from vcfscore.core.annotator import Annotator
from vcfscore.genes.code import RESIDUES
from vcfscore.genes.pack_file import embedded_pack
from vcfscore.genes.soundness import is_sound
from vcfscore.model.classes import NO_CLASS, Class
from vcfscore.training.material import read_variants


def annotated(assembly, variants, **settings):
    return Annotator(Settings(**settings), assembly).annotate(Alleles.of(variants))


@pytest.mark.parametrize(
    ("assembly", "variant", "gene", "change"),
    [
        ("GRCh38", ("chr17", 7675088, "C", "T"), b"TP53", b"p.Arg175His"),
        ("GRCh37", ("17", 7578406, "C", "T"), b"TP53", b"p.Arg175His"),
        ("GRCh38", ("chr7", 117559590, "ATCT", "A"), b"CFTR", b"p.Phe508del"),
        ("GRCh37", ("7", 117199644, "ATCT", "A"), b"CFTR", b"p.Phe508del"),
        ("GRCh38", ("chr11", 5227002, "T", "A"), b"HBB", b"p.Glu7Val"),
        ("GRCh38", ("chr13", 32340300, "GT", "G"), b"BRCA2", b"p.Ser1982fs"),
    ],
)
def test_well_known_variants(assembly, variant, gene, change):
    found = annotated(assembly, [variant])
    assert (found.gene.tolist(), found.protein_change.tolist()) == ([gene], [change])
    assert 0 <= found.score[0] <= 1


def test_calls_without_a_fasta_are_many_and_right(data):
    from recipes.pack_figures import CALL_SETS, measure, random_coding_snvs
    from recipes.training_data import with_exact_codons

    pack = embedded_pack("GRCh38")
    exact = with_exact_codons(pack)
    sets = [Alleles.of(read_variants(path)) for path in CALL_SETS]
    for alleles in (*sets, random_coding_snvs(exact, 50_000)):
        counts = measure(alleles, pack, exact)
        assert counts["exact"] + counts["missense, new residue open"] > 0.8 * counts["coding SNVs"]
        assert counts["wrong term or residue"] < 0.001 * counts["checked"]


def test_indels_without_a_fasta_do_not_contradict_those_with_one(data):
    variants = list(read_variants(data / "oracle/chr21/edge_indel.vcf.gz"))
    bare = annotated("GRCh38", variants)
    exact = annotated("GRCh38", variants, fasta=data / "oracle/chr21/chr21_slice.fa.gz")
    named = bare.protein_change.length > 0
    assert named.sum() > 500
    assert bare.protein_change[named].equals(exact.protein_change[named]).mean() > 0.99
    overlooked = np.isin(bare.category, (NO_CLASS, Class.likely_benign))
    assert not (overlooked & (exact.category == Class.likely_pathogenic)).any()


def test_grch37_residues_match_a_published_table(data):
    with gzip.open(data / "benchmarks/pejaver_clinvar_2019.grch37.tsv.gz", "rt") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    variants = [(r["hg19_chr"], int(r["hg19_pos(1-based)"]), r["ref"], r["alt"]) for r in rows]
    found = annotated("GRCh37", variants)
    names = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr"
    letter = dict(zip(names.split(), RESIDUES, strict=False))
    same = [
        (letter[change[2:5]], letter[change[-3:]]) == (row["aavar"][0], row["aavar"][-1])
        for change, row in zip(map(bytes.decode, found.protein_change.tolist()), rows, strict=True)
        if change[-3:] in letter
    ]
    assert len(same) > 0.7 * len(rows)
    assert np.mean(same) > 0.98  # the table names other transcripts for the rest


@pytest.mark.parametrize("assembly", ["GRCh38", "GRCh37"])
def test_it_passes_the_checks_that_a_run_spares_it(assembly):
    pack = embedded_pack(assembly)
    assert is_sound(pack)
    marks = pack.marks
    assert (marks.spans.label == np.arange(len(marks.kind))).all()
    assert (np.diff(marks.reversals) > 0).all()


@pytest.mark.parametrize(
    ("gene", "new", "old", "change"),
    [
        # GRCh38 is wrong in the first two, and Ensembl's chain lacks the third.
        (b"SLC37A4", ("11", 119025270, "CAG", "C"), ("11", 118895980, "CAG", "C"), b"p.Leu348fs"),
        (b"SHANK3", ("22", 50720446, "C", "A"), ("22", 51158874, "C", "A"), b"p.Tyr946Ter"),
        (b"HNF1B", ("17", 37731814, "G", "A"), ("17", 36091805, "G", "A"), b"p.Arg276Ter"),
    ],
)
def test_a_known_cause_in_a_hard_gene_is_found_on_both_assemblies(gene, new, old, change):
    for found in (annotated("GRCh38", [new]), annotated("GRCh37", [old])):
        assert (found.gene.tolist(), found.protein_change.tolist()) == ([gene], [change])
        assert found.category[0] == Class.likely_pathogenic


@pytest.mark.parametrize(
    ("assembly", "variant", "gene"),
    [
        ("GRCh38", ("chr1", 155188200, "", "G"), b"MUC1"),
        ("GRCh37", ("1", 155160676, "", "G"), b"MUC1"),
        ("GRCh38", ("chrY", 630950, "", "G"), b"SHOX"),
        ("GRCh37", ("Y", 541685, "", "G"), b"SHOX"),
    ],
)
def test_genes_without_a_model_are_marked(assembly, variant, gene):
    found = annotated(assembly, [variant])
    assert np.isnan(found.score).all()
    assert found.gene.tolist() == [gene]
    assert found.text["VCFSCORE_NOTE"].tolist() == [b"gene_not_in_pack"]


def test_sharpening_has_left_each_protein_its_mean_sensitivity():
    """The means are the small model's. A shift would tell the booster which genes have causes."""
    pack = embedded_pack("GRCh38")
    sensitivity, first = pack.codons.sensitivity.astype(int), pack.proteins.first_codon
    total, tracked = (np.add.reduceat(x, first) for x in (sensitivity, sensitivity.clip(0, 1)))
    assert (tracked > 0).mean() > 0.9
    means = total / np.where(tracked, tracked, np.nan)
    np.testing.assert_allclose(means, pack.proteins.track_mean)
