"""Jobs that have no peer to run beside: --explain, `pack build`, `evaluate` and `train`."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import calls
from benchmarks.reference import Genome
from benchmarks.runner import VCFSCORE, Bench, Run, WrongOutput, quoted, shell
from vcfscore.genes.pack import open_pack
from vcfscore.model.bundle import MANIFEST, read_model


def _coding(bench: Bench, count: int) -> Path:
    def write(path: Path) -> None:
        sites = calls.sites(Genome(bench), bench.random(), bench.count(count), 1, 0.1)
        calls.write_vcf(path, 0, sites, calls.sites_only)

    return bench.kept(f"coding{count}.vcf.gz", write)


def explain(bench: Bench) -> list[Run]:
    """5,000 coding alleles with --explain"""
    output = bench.folder / "out.vcf"

    def check(path: Path) -> str:
        text = path.read_text()
        if (count := text.count("VCFSCORE_WHY=")) != text.count("VCFSCORE=") or not count:
            raise WrongOutput("a score has no explanation")
        return f"{count:,} explained"

    command = f"{VCFSCORE} annotate --explain {quoted(_coding(bench, 5000))} -o {quoted(output)}"
    return [Run("vcfscore", command, output, check)]


def pack_build(bench: Bench) -> list[Run]:
    """a pack of one transcript for each gene of the genome"""
    genome, output = Genome(bench), bench.folder / "out.pack"

    def check(path: Path) -> str:
        if (count := int(open_pack(path).proteins.has_stop.sum())) < 19_000:
            raise WrongOutput(f"only {count} proteins are whole")
        return f"{count:,} proteins"

    files = f"--gff {quoted(genome.gff())} --fasta {quoted(genome.fasta)} -o {quoted(output)}"
    return [Run("vcfscore", f"{VCFSCORE} pack build {files}", output, check)]


def evaluate(bench: Bench) -> list[Run]:
    """1M rows by 5 methods"""
    count = bench.count(1_000_000)

    def write(path: Path) -> None:
        random = bench.random()
        labels = random.integers(2, size=count)
        scores = 1 / (1 + np.exp(1 - 2 * labels[:, None] - random.normal(size=(count, 5))))
        rows = np.column_stack([labels, random.integers(15_000, size=count), scores])
        np.savetxt(path, rows, "%d,G%d" + ",%.4f" * 5, header="label,gene,a,b,c,d,e", comments="")

    def check(path: Path) -> str:
        with path.open() as file:
            aurocs = [float(row["auroc"]) for row in csv.DictReader(file, delimiter="\t")]
        if not np.allclose(aurocs, [0.921] * 5, atol=0.01):  # of normals two deviations apart
            raise WrongOutput(f"the AUROCs are {aurocs}")
        return "5 methods"

    folder = bench.folder / "evaluation"
    command = f"{VCFSCORE} evaluate {quoted(bench.kept('scores.csv', write))} -o {quoted(folder)}"
    return [Run("vcfscore", f"{command} > /dev/null", folder / "metrics.tsv", check)]


def train(bench: Bench) -> list[Run]:
    """every step on 5,000 variants, labelled by the shipped model"""

    def write(path: Path) -> None:
        scored = f"{VCFSCORE} annotate -q --min-score 0 {quoted(_coding(bench, 5000))}"
        labelled = r"/VCFSCORE=/ && $5 !~ /,/ {print $1, $2, $4, $5, ($8 ~ /VCFSCORE=0\.[5-9]/)}"
        header = 'BEGIN {OFS = "\\t"; print "chrom", "pos", "ref", "alt", "label"}'
        shell(f"{scored} | awk '{header} {labelled}' > {quoted(path)}")

    def check(path: Path) -> str:
        return f"{len(read_model(path.parent).stages)} stages"

    folder = bench.folder / "model"
    command = f"{VCFSCORE} train {quoted(bench.kept('labels.tsv', write))} -o {quoted(folder)}"
    return [Run("vcfscore", f"rm -rf {quoted(folder)}; {command}", folder / MANIFEST, check)]


JOBS: dict[str, Callable[[Bench], list[Run]]] = {
    job.__name__.replace("_", "-"): job for job in (explain, pack_build, evaluate, train)
}
