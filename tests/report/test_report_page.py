"""The report as a browser shows it."""

import csv
import io
from collections import Counter
from urllib.parse import unquote

import pysam

from tests.browser import MARKUP, downloaded
from tests.report.support import FREQUENCIES, annotated, reported, scored, unscored

SHORTENED = {
    "coding sequence": "coding, kind unknown",
    "splice polypyrimidine tract": "splice tract",
}


def show(page, source, **options):
    page.goto(reported(source, **options).as_uri())
    page.wait_for_selector("#status b")


def column(page, title):
    at = page.locator("#table > thead th").all_text_contents().index(title) + 1
    return [x.strip() for x in page.locator(f".allele > td:nth-child({at})").all_text_contents()]


def exported(page):
    return list(csv.DictReader(io.StringIO(downloaded(page, "#export")[1].decode("utf-8-sig"))))


def zygosity(call, number):
    if None in call:
        return "carried, partly called" if number in call else "not called"
    return ("not carried", "heterozygous", "homozygous")[call.count(number)]


def alleles_by_htslib(path):
    for record in pysam.VariantFile(path):
        for at, category in enumerate(record.info.get("VCFSCORE_CLASS", ())):
            keys = (key for key in record.info if key.startswith("VCFSCORE"))
            info = {key: record.info[key][at] for key in keys if record.info[key][at] != "."}
            if category != ".":
                yield record, at + 1, info


def test_the_trios_report_is_right_against_its_vcf(page, trio):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(page, trio)
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [page.url]
    rows = exported(page)
    expected = sorted(alleles_by_htslib(trio), key=lambda x: -(x[2].get("VCFSCORE") or 0))
    expected.sort(key=lambda x: x[2]["VCFSCORE_CLASS"] == "unscored")
    assert len(rows) > 3000
    for row, (record, number, info) in zip(rows, expected, strict=True):
        assert (
            row["Variant"] == f"{record.chrom}:{record.pos} {record.ref}>{record.alleles[number]}"
        )
        assert row["Gene"].split()[0] == info["VCFSCORE_GENE"]
        assert row["Class"] == info["VCFSCORE_CLASS"].replace("_", " ")
        score = info.get("VCFSCORE")
        assert float(row["Score"] or -1) == (-1 if score is None else round(score, 4))
        assert row["Protein change"] == unquote(info.get("VCFSCORE_AA", ""))
        assert row["Transcript"] == info.get("VCFSCORE_TX", "")
        term = info.get("VCFSCORE_CSQ", "").removesuffix("_variant").replace("_", " ")
        assert row["Consequence"] == SHORTENED.get(term, term)
        evidence = info.get("VCFSCORE_ACMG", "")
        assert row["PP3/BP4"] == evidence.replace("three", "3").replace("_", " ")
        assert row["FILTER"] == ";".join(record.filter)
        for name, sample in record.samples.items():
            written = "/".join("." if x is None else str(x) for x in sample["GT"])
            assert row[name] == f"{zygosity(sample['GT'], number)} ({written})"

    assert column(page, "Score") == [f"{float(row['Score']):.4f}" for row in rows[:25]]
    for category, count in Counter(info["VCFSCORE_CLASS"] for *_, info in expected).items():
        assert page.text_content(f".tile.{category} b") == f"{count:,}"
    drawn = page.locator("figcaption .quiet").all_text_contents()
    terms = Counter(x["VCFSCORE_CSQ"] for *_, x in expected if x["VCFSCORE_CLASS"] != "unscored")
    assert sorted(drawn) == sorted(f"{count:,}" for count in terms.values())
    assert "Pop. AF" not in rows[0]  # though every record has INFO/AF
    assert "without population frequencies" in page.text_content("#notices")

    for name, choice in enumerate(("het", "lacks", "lacks")):
        page.select_option(f"[name=sample{name}]", label=choice)
    pattern = ["heterozygous", "not carried", "not carried"]
    de_novo = sum(
        [zygosity(sample["GT"], number) for sample in record.samples.values()] == pattern
        for record, number, _ in expected
    )
    assert de_novo and page.text_content("#status b").startswith(f"{de_novo} of")


def five_alleles(folder):
    rows = [
        f"T {scored(0.2, 'TTN', 'likely_benign', AF=0.3, ACMG='BP4_strong')} GT:AD 1/1:0,9",
        f"T {unscored('BRCA1')} GT 0/1",
        f"T {scored(0.9, 'TP53', 'likely_pathogenic', AF=0, ACMG='PP3_moderate')} GT 1",
        f"T {scored(0.7, 'CFTR', term='stop_gained', AF=2e-05, WHY='pli:+1.20|x_y:-0.30')} GT 0/0",
        f"T {scored(0.1, 'TP53', term='synonymous_variant')} GT ./.",
    ]
    return annotated(folder / "in.vcf", rows, ["child"], FREQUENCIES)


def test_columns_sort_both_ways_with_blanks_last(page, tmp_path):
    show(page, five_alleles(tmp_path))
    assert column(page, "Score") == ["0.9000", "0.7000", "0.2000", "0.1000", ""]
    for title, expected in [
        ("Score", ["0.1000", "0.2000", "0.7000", "0.9000", ""]),
        ("Gene", ["BRCA1", "CFTR", "TP53", "TP53", "TTN"]),
        ("Gene", ["TTN", "TP53", "TP53", "CFTR", "BRCA1"]),
        ("Pop. AF", ["absent", "2.0e-5", "0.30", "unknown", "unknown"]),
        ("PP3/BP4", ["PP3 moderate", "BP4 strong", "", "", ""]),
        ("child", ["1/1", "1", "0/1", "./.", "0/0"]),
    ]:
        page.click(f"th button:text-is('{title}')")
        assert column(page, title) == expected


def test_filters_keep_what_they_cannot_judge(page, tmp_path):
    show(page, five_alleles(tmp_path))
    for name, value, expected in [
        ("score", "0.7", "TP53 CFTR BRCA1"),
        ("af", "0.001", "TP53 CFTR TP53 BRCA1"),
        ("genes", "ttn,\nCFTR", "CFTR TTN"),
        ("search", "chr1:4", "CFTR"),
        ("consequence", {"label": "loss of function"}, "CFTR BRCA1"),
        ("evidence", {"label": "PP3 moderate+"}, "TP53 BRCA1"),
        ("class", {"label": "not likely benign"}, "TP53 CFTR TP53 BRCA1"),
        ("sample0", {"label": "hom or hemi"}, "TP53 TTN"),
        ("sample0", {"label": "lacks"}, "CFTR"),
        ("filter", {"label": "failed"}, ""),
    ]:
        control = page.locator(f"[name={name}]")
        control.fill(value) if isinstance(value, str) else control.select_option(**value)
        assert column(page, "Gene") == expected.split(), name
        page.click("#reset")
    page.click(".allele:has-text('CFTR')")
    assert "+1.20 gene's pLI" in page.text_content(".detail")
    page.click("#status button")
    assert column(page, "Reasons") == ["codon not fully known"]


def test_each_alt_has_its_own_row_and_zygosity(page, tmp_path):
    info = scored("0.1,.,0.9", "A,.,B", "uncertain,.,uncertain", ".")
    rows = [f"C,G,T {info} DP:GT 5:0/3 6:1|3 7:./1"]
    show(page, annotated(tmp_path / "in.vcf", rows, ["a", "b", "c"]))
    assert [[row[key] for key in ("Variant", "a", "b", "c")] for row in exported(page)] == [
        ["1:1 A>T", "heterozygous (0/3)", "heterozygous (1|3)", "not called (./1)"],
        ["1:1 A>C", "not carried (0/3)", "heterozygous (1|3)", "carried, partly called (./1)"],
    ]


def test_a_gene_list_says_what_it_cannot_show(page, tmp_path):
    show(page, five_alleles(tmp_path), top=2)
    assert "the top 2 of 4 scored alleles, down to 0.7000" in page.text_content("#kept")
    page.fill("[name=genes]", "TP53 TTN BRCA2 BRAC2")
    cut, unknown, clear = page.locator("#gene-notices p").all_text_contents()
    assert "1 in TP53, 1 in TTN" in cut and "--genes" in cut
    assert "BRAC2" in unknown and "BRCA2" in clear

    show(page, five_alleles(tmp_path), genes=["TP53"])
    page.fill("[name=genes]", "TTN")
    assert "Not in the gene list" in page.text_content("#gene-notices")


def test_later_pages_a_cohort_and_an_empty_file_are_shown(page, tmp_path):
    rows = [f"T {scored(1 - at / 100)} GT 1/1 0/1" + " 0/0" * 10 for at in range(30)]
    show(page, annotated(tmp_path / "in.vcf", rows, list("abcdefghijkl")))
    page.click("#pages >> text=Next")
    assert column(page, "Rank") == ["26", "27", "28", "29", "30"]
    assert column(page, "Carriers")[0] == "2 (1 hom)"
    page.click(".allele")
    assert "a 1/1, b 0/1" in page.text_content(".detail")
    show(page, annotated(tmp_path / "in.vcf", []))
    assert page.text_content("#status") == "0 of 0 alleles"


def test_markup_and_formulas_stay_text(page, tmp_path):
    gene = MARKUP.replace("=", "%3D")
    rows = [f"T {scored(0.5, gene, NOTE=gene)} GT 0/1 0/1", f"T {unscored('%3D1+1')} GT 0/1 0/1"]
    header = f"##vcfscore_command={MARKUP}\n##vcfscore_source_1=a={MARKUP}"
    name = "<img src=x onerror=alert(1)>{script}.vcf"
    show(page, annotated(tmp_path / name, rows, [MARKUP, "@x"], header))
    page.click(".allele")
    assert page.text_content("h1") == name
    assert column(page, "Gene") == [MARKUP, "=1+1"]
    assert column(page, MARKUP) == ["0/1", "0/1"]
    assert page.text_content("#sources").count(MARKUP) == 2
    assert page.locator("img").count() == 0
    last = exported(page)[-1]
    assert last["Gene"] == "'=1+1" and "'@x" in last
