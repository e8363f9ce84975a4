from tests.sources.support import GNOMAD, Lookup, vcf_source


def test_list_shows_the_configured_and_the_known(vcfscore, tmp_path):
    (config := tmp_path / "config.toml").write_text("sources.mine = '/data/mine.gz'")
    listed = vcfscore("sources", "list", "-c", config).stdout.decode()
    assert all(text in listed for text in ("/data/mine.gz", "spliceai", "gnomad_exomes"))


def test_check_describes_each_source_and_fails_if_any_is_unusable(vcfscore, tmp_path):
    source = vcf_source(tmp_path / "s.gz", ["chrX 5 A C AF=1"], GNOMAD, "##reference=GRCh38")
    done = vcfscore("sources", "check", "gone=nowhere", f"db={source}", "--fields", status=1)
    assert done.stderr == "vcfscore: nowhere: No such file or directory\n"
    shown = " ".join(done.stdout.decode().split())
    for text in ("assembly GRCh38", "contigs X", f"{source}.tbi", "population: af,", "AN Integer"):
        assert text in shown


def test_compile_around_genes(vcfscore, tmp_path):
    rows = ["17 5 A C AF=0.1;AN=9", "17 7675088 C T AF=0.2;AN=9"]
    source, store = vcf_source(tmp_path / "s.gz", rows, GNOMAD), tmp_path / "store"
    command = "sources", "compile", f"db={source}", "--around-genes", "-o", store
    assert "add --assembly" in vcfscore(*command, status=2).stderr
    vcfscore(*command, "--assembly", "GRCh38")
    asked = "17 5 A C", "17 7675088 C T", "17 7675088 C A"
    assert Lookup(store, assembly="GRCh38").feature("af", *asked) == [None, 0.2, 0]
