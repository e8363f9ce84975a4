from vcfscore.genes.build import build_pack


def test_genes_are_not_read_from_the_old_mitochondrion_of_hg19(tmp_path):
    (genes := tmp_path / "g.gff3").write_text(
        "".join(f"{x}\t.\tCDS\t1\t9\t.\t+\t0\tParent=t{x}\n" for x in ("chr1", "chrM"))
    )
    for length, transcripts in ((16_569, [b"tchr1", b"tchrM"]), (16_571, [b"tchr1"])):
        genome = tmp_path / f"{length}.fa"
        genome.write_text(f">chr1\nATGAAATAA\n>chrM\n{'ATGAAATAA'.ljust(length, 'C')}\n")
        assert build_pack(genes, genome, True, None).proteins.transcript.tolist() == transcripts
