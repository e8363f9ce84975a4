"""ESM-2's output for each residue. A place counts along the Swiss-Prot proteins laid end to end."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recipes.inputs import WORK, swissprot
from vcfscore.features.biochemical import AMINO_ACID_OF
from vcfscore.genes.code import RESIDUE_OF_LETTER
from vcfscore.util.arrays import Ints, run_starts

SMALL, LARGE = "esm2_t30_150M_UR50D", "esm2_t33_650M_UR50D"


def states_path(model: str, accession: str) -> Path:
    return WORK / model / f"{accession}.npy"


@cache
def protein_lengths() -> Ints:
    return np.array([len(protein) for protein in swissprot().values()])


def proteins_at(places: Ints) -> Ints:
    return np.searchsorted(protein_lengths().cumsum(), places, "right")


class States:
    def __init__(self, model: str) -> None:
        self._model, self._accessions = model, list(swissprot())
        self._origins = protein_lengths().cumsum() - protein_lengths()
        letters = np.frombuffer("".join(swissprot().values()).encode(), np.uint8)
        self.amino_acids = AMINO_ACID_OF[RESIDUE_OF_LETTER[letters]].clip(0).astype(np.int64)

    def __getitem__(self, places: Ints) -> NDArray[np.float32]:
        protein = proteins_at(places)
        first, parts = run_starts(protein), []
        for number, some in zip(protein[first], np.split(places, first[1:]), strict=True):
            states = np.load(states_path(self._model, self._accessions[number]), mmap_mode="r")
            parts.append(states[some - self._origins[number]])
        return np.concatenate(parts, dtype=np.float32)
