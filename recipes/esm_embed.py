"""Run ESM-2 over the proteins of `recipes.pack`. It takes hours, and can resume.

    python -m recipes.esm_embed small|large

The small model reads every protein, and the large one those that are rich in known causes.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, EsmForMaskedLM

from recipes.inputs import SWISSPROT_PLACES, UNTRACKED, swissprot
from recipes.states import LARGE, SMALL, proteins_at, states_path
from recipes.substitutions import rich_in_causes, substitutions
from vcfscore.genes.code import AMINO_ACIDS
from vcfscore.genes.pack_file import open_parts
from vcfscore.util.atomic import whole_file

_WINDOW = 560
_CONTEXT = 24  # residues read, but not kept, on each side of a window


def _windows(length: int) -> Iterator[tuple[int, int]]:
    return pairwise(np.linspace(0, length, -(-length // _WINDOW) + 1).astype(int).tolist())


def _states(model: Any, vocabulary: dict[str, int], protein: str) -> torch.Tensor:
    """A row a residue: the last layer's embedding, then each amino acid's log-probability."""
    ids = torch.tensor([[vocabulary[token] for token in ("<cls>", *protein, "<eos>")]])
    pieces = []
    for start, end in _windows(len(protein)):
        first = max(0, start + 1 - _CONTEXT)
        rows = model.esm(ids[:, first : end + 1 + _CONTEXT]).last_hidden_state[0]
        pieces.append(rows[start + 1 - first : end + 1 - first])
    embedding = torch.cat(pieces)
    logits = model.lm_head(embedding)[:, [vocabulary[letter] for letter in AMINO_ACIDS]]
    return torch.cat([embedding, logits.log_softmax(-1)], -1)


def embed(name: str, accessions: list[str]) -> None:
    model = EsmForMaskedLM.from_pretrained(f"facebook/{name}").eval().requires_grad_(False)
    vocabulary = AutoTokenizer.from_pretrained(f"facebook/{name}").get_vocab()
    for accession in accessions:
        path = states_path(name, accession)
        if not path.exists():
            states = _states(model, vocabulary, swissprot()[accession])
            path.parent.mkdir(exist_ok=True)
            with whole_file(path) as partial, partial.open("wb") as file:
                np.save(file, states.half().numpy())


def _wanted(name: str) -> list[str]:
    if name == LARGE:
        return rich_in_causes(substitutions(open_parts(UNTRACKED, "GRCh38")))
    accessions, places = list(swissprot()), np.load(SWISSPROT_PLACES)
    return [accessions[number] for number in np.unique(proteins_at(places[places >= 0]))]


if __name__ == "__main__":
    chosen = {"small": SMALL, "large": LARGE}[sys.argv[1]]
    embed(chosen, _wanted(chosen))
