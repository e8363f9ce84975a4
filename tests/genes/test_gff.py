import pytest

from vcfscore.errors import VcfscoreError
from vcfscore.genes.gff import read_models


@pytest.fixture
def models(tmp_path):
    def read(*rows):
        lines = ("1\t.\t{}\t{}\t{}\t.\t{}\t{}\t{}\n".format(*row.split(" ", 5)) for row in rows)
        (tmp_path / "g").write_text("".join(lines))
        return read_models(tmp_path / "g", True)

    return read


def spans(model):
    return [piece[:2] for piece in model.pieces]


def test_genes_that_share_refseqs_name_for_no_transcript_stay_apart(models):
    found = models(
        'CDS 1 9 + 0 gene_id "ND1"; transcript_id "unknown_transcript_1";',
        'CDS 21 29 + 0 gene_id "ND2"; transcript_id "unknown_transcript_1";',
    )
    assert [(x.gene, spans(x)) for x in found] == [("ND1", [(0, 9)]), ("ND2", [(20, 29)])]


def test_one_name_on_two_strands_is_two_transcripts(models):
    found = models("CDS 1 9 + 0 Parent=t", "CDS 21 29 - 0 Parent=t")
    assert sorted((x.strand, spans(x)) for x in found) == [(-1, [(20, 29)]), (1, [(0, 9)])]


@pytest.mark.parametrize("text", ["Parent=t ", "OldParent=x;Parent=t", "ID=t", "transcript_id t;"])
def test_each_way_to_name_a_transcript_joins_its_rows(models, text):
    (model,) = models(f"CDS 1 9 + 0 {text}", f"CDS 21 29 + 0 {text}")
    assert (model.transcript, spans(model)) == ("t", [(0, 9), (20, 29)])


@pytest.mark.parametrize(("resumes", "first_kept"), [(21, 20), (19, 21)], ids=["on", "back"])
def test_the_frame_follows_a_ribosome_that_slips_within_an_exon(models, resumes, first_kept):
    rows = "exon 1 60 + .", "CDS 11 19 + 0", f"CDS {resumes} {resumes + 11} + 0"
    (model,) = models(*(f"{row} Parent=t" for row in rows))
    assert spans(model) == [(0, 19), (first_kept, 60)]
    assert model.pieces[1].cdna == 9
    assert model.has_stop


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("CDS 1 9 + 0 Name=x", "no Parent"),
        ('CDS 1 9 + 0 "gene_id ""g""; transcript_id ""t"";"', "no Parent"),
        ("CDS 1 9 + 3 Parent=u", "a phase"),
    ],
)
def test_a_cds_row_that_cannot_be_used_is_named(models, row, message):
    with pytest.raises(VcfscoreError, match=f"line 2: .*{message}"):
        models("CDS 1 9 + 0 Parent=t", row)
