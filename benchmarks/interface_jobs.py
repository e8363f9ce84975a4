"""Jobs for the Python interface, `vcfscore score` and the worker, each beside `annotate`."""

import gzip
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks import calls
from benchmarks.reference import Genome
from benchmarks.runner import PYTHON, VCFSCORE, Bench, Run, WrongOutput, quoted

_VEP_BUFFER = 5000
_ONE = "import vcfscore; print(vcfscore.Scorer().score('chr17:7675088:C:T').score)"
_ONE_BY_ONE = """
import csv, sys, vcfscore
scorer = vcfscore.Scorer()
for chrom, pos, ref, alt in list(csv.reader(open(sys.argv[1])))[1:]:
    print(scorer.score((chrom, int(pos), ref, alt)).score)
"""
_MANY = """
import csv, sys, vcfscore
rows = csv.reader(open(sys.argv[1]))
next(rows)
results = vcfscore.Scorer().score_many((row[0], int(row[1]), row[2], row[3]) for row in rows)
sys.stdout.writelines(f"{result.score}\\n" for result in results)
"""
_FRAME = """
import sys, pandas, vcfscore
scores = vcfscore.Scorer().score_frame(pandas.read_csv(sys.argv[1]))["VCFSCORE"]
print("\\n".join(map(str, scores.tolist())))
"""


def api_one(bench: Bench) -> list[Run]:
    """one variant from a new Python process: the cost of starting"""
    output = bench.folder / "scores.txt"

    def check(path: Path) -> str:
        if "p.Arg175His" not in (text := path.read_text()) and _numbers([text]) == [None]:
            raise WrongOutput("there is no score")
        return "1 score"

    explain = f"{VCFSCORE} explain chr17:7675088:C:T > {quoted(output)}"
    return [
        Run("Scorer.score", f"{PYTHON} -c {shlex.quote(_ONE)} > {quoted(output)}", output, check),
        Run("vcfscore explain", explain, output, check),
    ]


def api_loop(bench: Bench) -> list[Run]:
    """1,000 coding variants, one call each, against one call for all"""
    inputs = _Inputs(replace(bench, scale=1), 1000)
    runs = [inputs.python("Scorer.score", _ONE_BY_ONE), inputs.python("Scorer.score_many", _MANY)]
    return [*runs, inputs.annotate()]


def api(bench: Bench) -> list[Run]:
    """1M coding variants from a CSV, as a data frame and as a stream"""
    inputs = _Inputs(bench, bench.count(1_000_000))
    runs = [inputs.python("Scorer.score_frame", _FRAME), inputs.python("Scorer.score_many", _MANY)]
    return [*runs, inputs.annotate()]


def table(bench: Bench) -> list[Run]:
    """the same through vcfscore score"""
    inputs = _Inputs(bench, bench.count(1_000_000))
    command = f"{VCFSCORE} score {quoted(inputs.table())}"
    scores = inputs.run("vcfscore score", command, lambda x: [y.split(",")[4] for y in x[1:]])
    return [scores, inputs.annotate()]


def worker(bench: Bench) -> list[Run]:
    """the same through the VEP plugin's worker, in VEP's buffers of 5,000"""
    inputs = _Inputs(bench, bench.count(1_000_000))

    def write(path: Path) -> None:
        records = inputs.records()
        with path.open("w") as file:
            file.write("open\tassembly=GRCh38\n")
            for at in range(0, len(records), _VEP_BUFFER):
                batch = records[at : at + _VEP_BUFFER]
                file.writelines([f"batch {at}\t{len(batch)}\n", *batch])

    def scores(lines: list[str]) -> list[str]:
        return [line.split("\t")[4] for line in lines if line.startswith("chr")]

    requests = bench.kept(f"{inputs.name}.requests", write, seeded=False)
    command = f"{VCFSCORE} worker < {quoted(requests)}"
    return [inputs.run("vcfscore worker", command, scores), inputs.annotate()]


JOBS: dict[str, Callable[[Bench], list[Run]]] = {
    job.__name__.replace("_", "-"): job for job in (api_one, api_loop, api, table, worker)
}


class _Inputs:
    """The same coding variants in each layout, and runs whose scores must all be the same."""

    def __init__(self, bench: Bench, count: int) -> None:
        def write(path: Path) -> None:
            sites = calls.sites(Genome(bench), bench.random(), count, 1, 0.1)
            calls.write_vcf(path, 0, sites, calls.sites_only)

        self.bench, self.vcf = bench, bench.calls(f"variants{count}.vcf.gz", write)
        self.name = self.vcf.name.removesuffix(".vcf.gz")
        self._agreed: list[float | None] = []

    def records(self) -> list[str]:
        with gzip.open(self.vcf, "rt") as lines:
            return [line for line in lines if line[0] != "#"]

    def table(self) -> Path:
        def write(path: Path) -> None:
            rows = (line.split("\t") for line in self.records())
            lines = (f"{x[0]},{x[1]},{x[3]},{alt}\n" for x in rows for alt in x[4].split(","))
            path.write_text("".join(["chrom,pos,ref,alt\n", *lines]))

        return self.bench.kept(f"{self.name}.csv", write, seeded=False)

    def python(self, label: str, program: str) -> Run:
        return self.run(label, f"{PYTHON} -c {shlex.quote(program)} {quoted(self.table())}", list)

    def annotate(self) -> Run:
        def scores(lines: list[str]) -> list[str]:
            rows = (line.split("\t") for line in lines if line[0] != "#")
            listed = ((x[7].partition("VCFSCORE=")[2].partition(";")[0], x[4]) for x in rows)
            return [y for own, alts in listed for y in (own or "," * alts.count(",")).split(",")]

        return self.run("vcfscore annotate", f"{VCFSCORE} annotate {quoted(self.vcf)}", scores)

    def run(self, label: str, command: str, scores: Callable[[list[str]], list[str]]) -> Run:
        def check(path: Path) -> str:
            found = _numbers(scores(path.read_text().splitlines()))
            self._agreed = self._agreed or found
            if found != self._agreed or not any(found):
                raise WrongOutput(f"the scores of {label} are missing, or differ from the others'")
            return f"{len(found):,} alleles, {len(found) - found.count(None):,} scored"

        output = self.bench.folder / "scores.txt"
        return Run(label, f"{command} > {quoted(output)}", output, check)


def _numbers(texts: list[str]) -> list[float | None]:
    return [float(text) if text[:1].isdigit() else None for text in texts]
