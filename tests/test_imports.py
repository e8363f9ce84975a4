"""Imports point one way: from the interfaces to the core to the leaves."""

import ast
import subprocess
import sys
from pathlib import Path

import vcfscore

ROOT = Path(vcfscore.__file__).parent
# A module may import from its own package and from earlier layers only.
LAYERS = [
    "errors arrays fields counts",
    "ragged files pipeline config text_lines",
    "alleles container info forks",
    "genes vcf texts",
    "tables",
    "features sources",
    "model evaluation",
    "annotations describer assembly",
    "tally labels",
    "annotator",
    "vcf_job",
    "annotate_vcf annotate_table worker_batches shards training",
    "api worker report",
    "explain",
    "web",
    "cli",
    "__main__ __init__",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    wrong = []
    for path in ROOT.rglob("*.py"):
        own = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for name in imported(path):
            package, other, *_ = f"{name}.".split(".")
            if package == "vcfscore" and other not in (own, "__version__", ""):
                wrong += [f"{path.name}: {name}"] if LAYER_OF[other] >= LAYER_OF[own] else []
    assert wrong == []


def test_the_vcf_layer_knows_nothing_of_genes_or_models():
    names = {name for path in (ROOT / "vcf").glob("*.py") for name in imported(path)}
    assert not [name for name in names if name.startswith(("vcfscore.genes", "vcfscore.model"))]


def test_annotate_loads_only_what_it_uses():
    command = ["-X", "importtime", "-m", "vcfscore", "annotate", ROOT / "data" / "example.vcf"]
    log = subprocess.run(
        [sys.executable, *command], capture_output=True, text=True, check=True
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"lightgbm", "scipy", "matplotlib", "pysam", "cyvcf2", "requests", "flask"}
