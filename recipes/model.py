"""Train the shipped model with `vcfscore train`, and put it in the package.

python -m recipes.model [OPTIONS OF vcfscore train]
"""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from recipes.inputs import WORK
from recipes.training_data import (
    ASSAYED_GENES,
    EXACT_PACK,
    held_out_file,
    label_files,
    read_labels,
    sources_config,
    write_exact_pack,
)
from vcfscore.alleles.batch import Alleles
from vcfscore.config import Settings
from vcfscore.genes.pack_file import embedded_pack
from vcfscore.knowledge.neighbours import write_neighbours
from vcfscore.model.bundle import SHIPPED_MODEL, neighbours_path, read_model, write_model
from vcfscore.training.material import read_variants
from vcfscore.training.run import Material, neighbours_from_scratch

TRAINED = WORK / "model"
NO_SEARCH = ("--no-imputation", "--no-generation", "--no-selection", "--no-tuning", "--no-ablation")


def train(labels: Path, folder: Path, *options: str) -> None:
    write_exact_pack(embedded_pack("GRCh38"), EXACT_PACK)
    command = [
        *(sys.executable, "-m", "vcfscore", "train", labels, "-o", folder),
        *("--pack", EXACT_PACK, "--config", sources_config(), "--proxy-benign", label_files()[1]),
        *("--hold-out", held_out_file()),
        *(f"--hold-out-gene={gene}" for gene in ASSAYED_GENES.values()),
        *("--test-share", "0", "--most-rows", "140000"),
        "--from-scratch",
        "--no-balance-af",  # it does not help here
        *options,
    ]
    subprocess.run(list(map(str, command)), check=True)


def ship() -> None:
    """The assayed genes were in no fit. Their labels go back among the neighbours, for users."""
    labels, held_out = read_labels(), Alleles.of(read_variants(held_out_file()))
    material = Material(Alleles.of(labels), np.fromiter(labels.values(), bool), held_out=held_out)
    table = neighbours_from_scratch(material, Settings("GRCh38", pack=EXACT_PACK))
    checksum = write_neighbours(neighbours_path(SHIPPED_MODEL), table)
    shutil.rmtree(SHIPPED_MODEL, ignore_errors=True)
    SHIPPED_MODEL.mkdir()
    write_model(SHIPPED_MODEL, replace(read_model(TRAINED), neighbours=checksum))


def main() -> None:
    shutil.rmtree(TRAINED, ignore_errors=True)
    # Tuning may choose trees of 100 leaves; those of 15 keep scoring fast.
    train(label_files()[0], TRAINED, "--no-tuning", "--search-rows", "20000", *sys.argv[1:])
    ship()


if __name__ == "__main__":
    main()
