from datetime import date

import numpy as np
import pytest
from pysam import bcftools

from vcfscore.errors import VcfscoreError
from vcfscore.evaluation import vocabulary
from vcfscore.evaluation.labelled import Fields, read_labelled, read_population
from vcfscore.evaluation.methods import Method, read_methods
from vcfscore.evaluation.selection import Filters

VCF = """##fileformat=VCFv4.2
##contig=<ID=1>
##INFO=<ID=CLNSIG,Number=A,Type=String,Description="Label, with Number=1 in its text">
##INFO=<ID=SIFT,Number=A,Type=Float,Description="">
##INFO=<ID=MINE,Number=R,Type=Float,Description="">
##INFO=<ID=AF,Number=A,Type=Float,Description="">
##INFO=<ID=GENEINFO,Number=1,Type=String,Description="">
##INFO=<ID=KNOWN,Number=0,Type=Flag,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO
1 10 . A C,G,T . . CLNSIG=Benign,.,Pathogenic;SIFT=1,0.5,0.05;MINE=9,1,234,3;AF=0.2,0,.;KNOWN
1 20 . AT A . . CLNSIG=Likely_benign;SIFT=.;MINE=9,4;AF=0.001;GENEINFO=TP53:7157|WRAP53:55135
""".replace(" ", "\t")

SUMMARY = """#AlleleID|Type|Name|GeneSymbol|ClinicalSignificance|ClinSigSimple|LastEvaluated|\
Assembly|Chromosome|Start|ReferenceAllele|AlternateAllele|ReviewStatus|PositionVCF|\
ReferenceAlleleVCF|AlternateAlleleVCF
1|SNV|c.5A>T (p.Lys2Met)|A|Pathogenic|1|Jun 01, 2022|GRCh37|1|7|na|na|practice guideline|7|A|T
1|SNV|c.5A>T (p.Lys2Met)|A|Pathogenic|1|Jun 01, 2022|GRCh38|1|10|na|na|practice guideline|10|A|T
2|Deletion|c.9del (p.Lys3fs)|A|Likely benign|0|Dec 31, 2020|GRCh38|1|21|na|na|\
criteria provided, single submitter|20|AT|A
3|copy number loss|1p36x1|-|Pathogenic|1|-|GRCh38|1|5|na|na|no assertion criteria provided|-1|na|na
4|SNV|c.7A>C (p.Lys3Gln)|A|Uncertain significance|0|-|GRCh38|1|30|na|na|-|30|A|C
""".replace("|", "\t")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="input"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def scores_of(read):
    return {method.name: values.tolist() for method, values in read.scores.items()}


@pytest.mark.parametrize("binary", [False, True])
def test_each_allele_of_a_vcf_gets_its_own_values(saved, tmp_path, binary):
    path = saved(VCF, "in.vcf")
    if binary:
        bcftools.view("-Ob", "-o", str(tmp_path / "in.bcf"), str(path), catch_stdout=False)
        path = tmp_path / "in.bcf"
    read = read_labelled(path, Fields(af="AF", variants=True))
    assert read.labels.tolist() == [False, True, False]
    np.testing.assert_equal(scores_of(read), {"SIFT": [1, 0.05, np.nan], "MINE": [1, 3, 4]})
    assert read.af.tolist() == [0.2, 0, 0.001]
    assert list(read.genes) == ["", "", "TP53"]
    assert read.variants == [("1", 10, "A", "C"), ("1", 10, "A", "T"), ("1", 20, "AT", "A")]
    assert read.left_out == {"no label": 1}


def test_a_flag_can_be_the_label(saved):
    assert read_labelled(saved(VCF), Fields("KNOWN")).labels.tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SIFT=1,0.5,0.05", "SIFT=1,0.5", "line 10: SIFT has 2 values, but Number=A and 3 ALT"),
        ("SIFT,Number=A", "SIFT,Number=.", "declare it as Number=A"),
        ("AF=0.001", "AF=1.5", "line 11, column AF: '1.5' is not a frequency"),
        ("Likely_benign", "Benin", "'Benin' is not 0, 1 or one of ClinVar's terms"),
    ],
)
def test_values_that_cannot_be_placed_are_refused(saved, old, new, message):
    with pytest.raises(VcfscoreError, match=message):
        read_labelled(saved(VCF.replace(old, new)), Fields(af="AF"))


@pytest.mark.parametrize(
    ("filters", "positions"),
    [
        (Filters(), [10, 20]),
        (Filters(assembly="GRCh37"), [7]),
        (Filters(min_stars=2), [10]),
        (Filters(likely=False), [10]),
        (Filters(since=date(2021, 1, 1)), [10]),
        (Filters(until=date(2020, 12, 31)), [20]),
        (Filters(types=("Frameshift", "nonsense")), [20]),
        (Filters(where=("type=deletion,insertion",)), [20]),
        (Filters(where=("Type!=Deletion",)), [10]),
        (Filters(pathogenic=("uncertain_significance",), benign=("Pathogenic",)), [10, 30]),
    ],
)
def test_filters_of_variant_summary(saved, filters, positions):
    read = read_labelled(saved(SUMMARY), Fields(scores=None, variants=True), filters)
    assert [variant[1] for variant in read.variants] == positions
    assert len(positions) + sum(read.left_out.values()) == 5


def test_an_unknown_af_is_not_rare(saved):
    rare = Filters(max_af=0.2)
    assert read_labelled(saved(VCF), Fields(af="AF"), rare).af.tolist() == [0, 0.001]
    strict = read_labelled(saved(VCF), Fields(af="AF", blank_af_is_zero=False), rare)
    assert strict.left_out == {"no label": 1, "unknown AF": 1, "AF of 0.2 or more": 1}


def test_scores_are_joined_by_allele_however_it_is_spelled(saved):
    table = "Chr,Start,End,Ref,Alt,SIFT,REVEL\nchr1,21,21,T,-,0.3,\n"
    table += "chr1,10,10,a,t,0.2,0.1;0.6\nchr1,10,10,A,T,0.4,0.5\nchr1,10,10,A,G,0,1\n"
    read = read_labelled(saved(SUMMARY), scores_path=saved(table, "scores"))
    np.testing.assert_equal(scores_of(read), {"SIFT": [0.2, 0.3], "REVEL": [0.6, np.nan]})
    with pytest.raises(VcfscoreError, match="same assembly"):
        read_labelled(saved(SUMMARY), None, Filters(assembly="GRCh37"), saved(VCF, "scores"))


def test_an_insertion_is_placed_as_annovar_or_ensembl_writes_it(saved):
    path = saved("chr,start,end,ref,alt,label\n1,5,5,-,G,1\n1,6,5,-,G,0\n")
    assert (
        read_labelled(path, Fields(scores=None, variants=True)).variants == [("1", 6, "", "G")] * 2
    )


def test_numeric_columns_are_scores_unless_their_names_say_otherwise(saved):
    text = ",POS,gnomAD_AF,label,note,mine,phred,SIFT\n0,5,0.1,1.0,x,0.9,30,\n1,6,0,0.0,y,0.2,3,\n"
    read = read_labelled(saved(text))
    mine, phred, sift = read.scores
    assert read.notes[0].startswith("Not taken as scores: gnomAD_AF.")
    assert (mine, sift) == (Method("mine"), Method("SIFT", 0.05, "<="))
    assert np.isnan(phred.threshold)


def test_a_population_must_have_every_methods_scores(saved):
    path = saved("REVEL_score,SIFT\n0.1,\n0.3,\n")
    assert read_population(path, [Method("REVEL")])[Method("REVEL")].tolist() == [0.1, 0.3]
    with pytest.raises(VcfscoreError, match="has no scores of SIFT"):
        read_population(path, [Method("REVEL"), Method("SIFT")])


def test_a_methods_table_chooses_columns_and_overrides_conventions(saved):
    methods = read_methods(saved("Method;Threshold;Pathogenic when\nSIFT;0,1;<\n", "methods"))
    read = read_labelled(saved("label,SIFT_score,REVEL\n1,0,1\n"), Fields(methods=methods))
    assert list(read.scores) == [Method("SIFT", 0.1, "<")]
    with pytest.raises(VcfscoreError, match="line 2, column pathogenic_when: 'high' is not one of"):
        read_methods(saved("method,threshold,pathogenic_when\nA,1,high\n"))


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        ("Pathogenic/Likely_pathogenic|risk_factor", "pathogenic"),
        ("Pathogenic, low penetrance", "pathogenic"),
        ("Benign/Likely_benign,_other", "benign"),
        ("Conflicting_classifications_of_pathogenicity", "uncertain or conflicting"),
        ("Likely benign;Uncertain significance", "uncertain or conflicting"),
        ("Pathogenic;Benign", "uncertain or conflicting"),
        ("no_classification_for_the_single_variant", "neither pathogenic nor benign"),
        ("drug_response", "neither pathogenic nor benign"),
    ],
)
def test_clinvars_words(cell, meaning):
    assert vocabulary.significance(cell) == meaning


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("c.1A>G (p.Met1Val)", "start_lost"),
        ("c.31A>G (p.Met11Val)", "missense_variant"),
        ("c.4C>T (p.Arg2Ter)", "stop_gained"),
        ("c.6G>A (p.Arg2=)", "synonymous_variant"),
        ("c.90A>T (p.Ter30Cys)", "stop_lost"),
        ("c.1521_1523del (p.Phe508del)", "inframe_indel"),
        ("c.1019-2A>G", "splice_acceptor_variant"),
        ("c.1019-12A>G", "other"),
    ],
)
def test_types_from_hgvs_names(name, kind):
    assert vocabulary.type_of_name(name) == kind


def test_the_most_severe_consequence_is_the_type():
    assert vocabulary.variant_type("SO:0001627|intron_variant,SO:0001587|nonsense") == "nonsense"
    assert vocabulary.variant_type("intron_variant&stop_retained_variant").startswith("stop")


def test_clinvars_own_vcf_is_filtered_as_bcftools_filters_it(data):
    path = data / "sources/clinvar/clinvar_20230710.grch37.head.vcf.gz"
    read = read_labelled(path, Fields(scores=None, variants=True), Filters(min_stars=2))
    wanted = 'CLNSIG~"enign\\|athogenic$" && CLNREVSTAT~"multiple\\|expert"'
    positions = bcftools.query("-i", wanted, "-f", "%POS\n", str(path)).split()
    assert len(positions) > 5
    assert [str(variant[1]) for variant in read.variants] == positions


def test_variant_summary_in_its_older_layout(data):
    path = data / "sources/clinvar/variant_summary.txt.gz"
    read = read_labelled(path, Fields(scores=None, variants=True))
    assert read.variants[0] == ("14", 54902458, "G", "A")
    assert (read.labels[0], read.genes[0], read.types[0]) == (False, "GCH1", "missense_variant")
    assert ("5", 112801279, "AG", "") in read.variants
