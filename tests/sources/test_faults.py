import gzip
import random
import re

import pybigtools
import pytest

from tests.sources.support import (
    Lookup,
    Sequence,
    bgzipped,
    mended,
    table_source,
    vcf_source,
    vcf_text,
)
from vcfscore.errors import VcfscoreError

ROWS = [f"{contig} {n} A C SC={n}" for contig in "12" for n in range(1, 400)]


@pytest.fixture
def source(tmp_path):
    return vcf_source(tmp_path / "s.vcf.gz", ROWS, block=500)


def refused(pattern):
    return pytest.raises(VcfscoreError, match=pattern)


@pytest.mark.parametrize("lost", [1, 28, 1000])
def test_a_truncated_source_is_refused_on_opening(source, lost):
    source.write_bytes(source.read_bytes()[:-lost])
    with refused(f"{re.escape(str(source))}: truncated"):
        Lookup(source)


@pytest.mark.parametrize(
    "rows", [ROWS[:-1], ROWS[1:], [*ROWS, "2 500 A C SC=1"], [*ROWS, "3 5 A C SC=1"], ROWS[:9], []]
)
@pytest.mark.parametrize("block", [500, 0xFF00])
def test_an_index_of_other_content_is_refused_on_opening(tmp_path, rows, block):
    source = vcf_source(tmp_path / "s.vcf.gz", ROWS, block=block)
    bgzipped(source, vcf_text(rows), block)
    with refused("does not fit.*tabix -f -p vcf"):
        Lookup(source)


def test_damage_to_a_source_or_its_index_never_changes_a_value(source):
    rng, asked = random.Random(1), [f"{contig} {n} A C" for contig in "12" for n in range(1, 400)]
    right, refusals = Lookup(source, "SC").copy(*asked), 0
    for path in (source, source.with_suffix(".gz.tbi")) * 40:
        content = path.read_bytes()
        at = rng.randrange(len(content))
        path.write_bytes(
            content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]
        )
        try:
            assert Lookup(source, "SC").copy(*asked) == right
        except VcfscoreError as error:
            assert str(source) in str(error)
            refusals += 1
        path.write_bytes(content)
    assert refusals > 50


def test_a_source_that_is_cut_short_during_the_run(source):
    lookup = Lookup(source, "SC")
    source.write_bytes(source.read_bytes()[:2000])
    with refused("truncated"):
        lookup.copy("2 300 A C")


def test_a_truncated_bigwig(tmp_path):
    path = tmp_path / "track.bw"
    pybigtools.open(str(path), "w").write(
        {"1": 5000}, [("1", n, n + 1, n / 4) for n in range(4000)]
    )
    path = path.rename(tmp_path / "track")
    assert Lookup(path, "value").copy("1 10 A C") == ["2.25"]
    content = path.read_bytes()
    for size in (10, 200, len(content) - 9):
        path.write_bytes(content[:size])
        with refused("bigWig is truncated"):
            Lookup(path)


def test_a_missing_field_is_refused_with_the_nearest(source):
    with refused("has no field SCC; did you mean SC"):
        Lookup(source, "SCC")


@pytest.mark.parametrize(
    ("name", "header", "options"),
    [
        ("s.gz", "##contig=<ID=1,length=249250621>", {}),
        ("s.gz", "##reference=GRCh37", {}),
        ("s.hg19.gz", "", {}),
        ("s.gz", "", {"assembly": "GRCh37"}),
    ],
)
def test_a_stated_assembly_must_be_the_runs(tmp_path, name, header, options):
    from vcfscore.config import SourceSpec
    from vcfscore.sources import Sources

    specs = [SourceSpec("db", (str(vcf_source(tmp_path / name, ROWS, header=header)),), **options)]
    Sources(specs, (), "GRCh37", None)
    with refused("on GRCh37, but the run is on GRCh38"):
        Sources(specs, (), "GRCh38", None)


def test_ref_bases_betray_an_unstated_assembly(source):
    Lookup(source, assembly="GRCh38", reference=Sequence("A" * 400))
    with refused("REF bases differ from the reference.*GRCh38"):
        Lookup(source, assembly="GRCh38", reference=Sequence("ACGT" * 100))
    with refused("REF bases differ from the input"):
        Lookup(source, "SC").copy(*(f"1 {n} {'ACGT'[n % 4]} N" for n in range(1, 99)))


TABLE = "chr,pos,ref,alt,SC\n2,5,A,C,1\n1,70,A,C,2\n1,8,A,C,3\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("it's.vcf", vcf_text(["2 5 A C SC=1", "1 70 A C SC=2", "1 8 A C SC=3"]).encode()),
        ("s.vcf.gz", gzip.compress(vcf_text(["1 8 A C SC=3"]).encode(), mtime=0)),
        ("s.csv", TABLE.encode()),
        ("s.csv", b"\xef\xbb\xbf" + TABLE.replace("\n", "\r\n").encode() + b"\r\n"),
        ("s.csv", ('"' + TABLE.replace(",", '","').replace("\n", '"\n"')[:-1]).encode()),
        ("s.csv", ("My scores,,,,\n\n" + TABLE).encode()),
        ("s.txt", b"SC\tALT\tREF\tPosition\tChromosome\n3\tC\tA\t8\t1\n"),
        ("s.bed", b"track name=x\n#chrom\tstart\tend\tSC\n1\t7\t8\t3\n1\t0\t7\t9\n"),
    ],
)
def test_the_command_for_an_unindexed_source_mends_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert Lookup(mended(tmp_path / name, tmp_path), "SC").copy("1 8 A C") == ["3"]


def test_a_table_indexed_on_the_other_assembly_gets_the_command(tmp_path):
    path = table_source(
        tmp_path / "r.gz", "#chr hg19_pos grch38_pos ref alt REVEL\n1 5 9 A C 0.5\n"
    )
    assert Lookup(path, "REVEL", assembly="GRCh37").copy("1 5 A C") == ["0.5"]
    again = mended(path, tmp_path, assembly="GRCh38")
    assert Lookup(again, "REVEL", assembly="GRCh38").copy("1 5 A C", "1 9 A C") == [".", "0.5"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"PK\3\4", "unzip"),
        (b"BCF\2\2", "bcftools view"),
        (b"a,b\n1,2\n", "neither positions nor a gene column"),
        (gzip.compress(b"gene,x\n" * 99, mtime=0)[:-9], "truncated"),
        (bytes(range(256)) * 9, "not UTF-8"),
    ],
)
def test_files_that_are_no_source(tmp_path, content, message):
    (tmp_path / "s").write_bytes(content)
    with refused(message):
        Lookup(tmp_path / "s")
