import csv
import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest

from vcfscore.evaluation.comparison import Settings
from vcfscore.evaluation.labelled import Fields, LabelledSet, read_labelled
from vcfscore.evaluation.methods import Method
from vcfscore.evaluation.report import FILES, write_evaluation
from vcfscore.evaluation.selection import Filters
from vcfscore.evaluation.sheets import Section, Sheet
from vcfscore.evaluation.study import Study

TABLE = """gene,label,AF,consequence,REVEL,SIFT,MVP
A,Pathogenic,0,missense,0.9,0.05,
A,Likely pathogenic,,missense,0.4,0.2,
A,Benign,0.001,missense,0.6,0.5,
B,Likely benign,0.0001,missense,0.1,NA,
B,Pathogenic,0,stop_gained,.,0,
B,Benign,0.3,missense,0.99,0,
B,Uncertain significance,0,missense,0.5,0.5,
"""


def rows(path):
    with path.open() as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def test_a_small_table_gives_the_figures_worked_out_from_it(vcfscore, tmp_path):
    options = "--af", "af", "--max-af", 0.01, "--replicates", 20, "-o", tmp_path
    done = vcfscore("evaluate", "-", *options, input=TABLE.encode())
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES)
    sift, revel, mvp = rows(tmp_path / "metrics.tsv")
    assert (sift["method"], sift["auroc"], sift["sensitivity"]) == ("SIFT", "1", "0.66666667")
    assert (revel["n"], revel["missing_rate"], revel["auroc"]) == ("4", "0.2", "0.75")
    assert (mvp["n"], mvp["auroc"], mvp["mcc"], mvp["note"]) == ("0", "NA", "NA", "no scores")
    by_set = {(row["method"], row["set"]): row for row in rows(tmp_path / "by_set.tsv")}
    assert by_set["REVEL", "missing_as_benign"]["sensitivity"] == "0.33333333"
    assert by_set["REVEL", "shared"]["note"] == "no variants"
    coverage = {(r["method"], r["type"]): r["coverage"] for r in rows(tmp_path / "by_type.tsv")}
    assert (coverage["REVEL", "stop_gained"], coverage["SIFT", "missense"]) == ("0", "0.75")
    assert rows(tmp_path / "within_genes.tsv")[1]["pooled_auroc"] == "0.5"
    assert re.search(r"REVEL +4 +20.0% +0.7500", done.stdout.decode())
    assert "read 7; left out: uncertain or conflicting 1" in done.stderr
    assert "Warning" not in done.stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--score", "CADD"], 1, "has no column CADD or CADD_score; it has gene, label"),
        (["--max-af", "0.01"], 2, "--max-af needs --af"),
        (["--since", "2021"], 2, "has no LastEvaluated or date column"),
        (["--keep-type", "misense"], 2, "the types are missense, stop_gained"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(vcfscore, tmp_path, options, status, message):
    out = tmp_path / "out"
    done = vcfscore("evaluate", "-", "-o", out, *options, input=TABLE.encode(), status=status)
    assert message in done.stderr
    assert not out.exists()


def test_an_input_is_never_overwritten(vcfscore, tmp_path):
    (tmp_path / "summary.tsv").write_text(TABLE)
    vcfscore("evaluate", tmp_path / "summary.tsv", "-o", tmp_path, status=2)
    assert (tmp_path / "summary.tsv").read_text() == TABLE


@pytest.mark.filterwarnings("error")
def test_a_report_from_arrays_is_self_contained_and_keeps_names_as_text(tmp_path):
    name = "=<b>$x_{$</b>"
    labels = np.arange(300) % 2 == 0
    scores = {Method(name): np.random.default_rng(0).normal(labels), Method("flat"): np.ones(300)}
    sheet = Sheet.of("importance", ("family", "share"), [("<i>splicing", 0.25)])
    extra = [Section("Importance", "By family.", [sheet])]
    write_evaluation(tmp_path, LabelledSet(labels, scores), Settings(20), name, extra)
    page = (tmp_path / "report.html").read_text()
    assert not re.search(r'<b>|<i>|<script|(src|href)="(?!data:|#)', page)
    assert "&lt;i&gt;splicing" in page
    plots = [ElementTree.fromstring(b64decode(svg)) for svg in re.findall('base64,([^"]*)', page)]
    assert sum(name in "".join(plot.itertext()) for plot in plots) >= 10
    assert rows(tmp_path / "importance.tsv") == [{"family": "<i>splicing", "share": "0.25"}]
    assert rows(tmp_path / "metrics.tsv")[0]["method"] == f"'{name}"


@pytest.mark.filterwarnings("error")
def test_one_variant_and_one_method_still_give_a_report(tmp_path):
    data = LabelledSet(np.array([True]), {Method("m"): np.array([0.7])}, np.zeros(1), [""], [""])
    study = write_evaluation(tmp_path, data, Settings(0))
    assert study.sheets.metrics["note"] == ["no benign variant has a score"]


def test_a_reversed_score_and_a_threshold_on_another_scale_are_pointed_out():
    labels = np.arange(20) < 10
    scores = {Method("low"): 1.0 - labels, Method("CADD", 0): 10 + 20.0 * labels}
    scale, direction = Study(LabelledSet(labels, scores), Settings(0)).notes
    assert scale.startswith("CADD puts nearly every variant on one side of 0")
    assert direction.startswith("low ranks benign variants higher")


def test_class_ratios_and_af_ranges_follow_from_the_counts():
    labels = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0], bool)
    scores = np.array([0.9, 0.8, 0.7, 0.3, 0.6, 0.2, 0.1, 0.1, 0.1])
    af = np.array([0, 0, 0, 0, 0, 0, 0.5, 0.5, 0.5])
    sheets = Study(LabelledSet(labels, {Method("m"): scores}, af), Settings(0)).sheets
    (tenth,) = sheets.by_class_ratio.where(pathogenic_share=0.1).rows
    assert tenth["precision"] == pytest.approx(0.1 * 0.75 / (0.1 * 0.75 + 0.9 * 0.2))
    assert tenth["best_threshold"] == pytest.approx(0.65)
    np.testing.assert_equal(sheets.by_af["specificity"], [1, *[np.nan] * 4, 0.5])
    assert sheets.af_spread.where(metric="specificity")["range"] == [0.5]


def test_the_28_method_benchmark_is_reproduced(data):
    path = data / "benchmarks/rare_variants_28_methods.tsv"
    filters = Filters(max_af=0.01, types=("missense",))
    sheets = Study(read_labelled(path, Fields(af="gnomAD_exomes_AF"), filters), Settings(0)).sheets
    counts = dict(zip(sheets.summary["variants"], sheets.summary["count"], strict=True))
    wanted = ("read", "pathogenic", "benign", "scored by all")
    assert [counts[name] for name in wanted] == [8508, 1951, 2638, 1154]
    found = [
        [row["method"], f"{row['threshold']:g}", row["pathogenic_when"], str(row["n"])]
        + [f"{row[metric]:.4f}" for metric in ("auroc", "sensitivity", "specificity")]
        for row in sheets.metrics.rows
    ]
    assert found == [list(row.values()) for row in rows(path.with_suffix(".expected.tsv"))]
