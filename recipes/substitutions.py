"""The missense SNVs that the residue track learns from, by their place in Swiss-Prot."""

from dataclasses import dataclass

import numpy as np

from recipes.inputs import SWISSPROT_PLACES, WORK, swissprot
from recipes.states import protein_lengths, proteins_at
from recipes.training_data import (
    ASSAYED_GENES,
    held_out_file,
    label_files,
    read_labels,
    write_exact_pack,
)
from vcfscore.alleles.batch import Alleles
from vcfscore.config import Settings
from vcfscore.core.effects import EffectPredictor
from vcfscore.features.biochemical import AMINO_ACID_OF
from vcfscore.features.sites import VariantType, sites_of, variant_types
from vcfscore.formats.vcf.escapes import strings
from vcfscore.genes.pack import Pack
from vcfscore.training.examples import allele_keys, usable_calls
from vcfscore.training.folds import Names, fold_of
from vcfscore.training.material import read_variants
from vcfscore.util.arrays import Bools, Columns, Floats, Ints

_PROXY_WEIGHT = 0.3
_LARGE_GENE = 100  # variants; beyond this, a gene weighs as the root of their number
_RESIDUES_PER_CAUSE = 500


@dataclass(frozen=True)
class Substitutions(Columns):
    """In the order of their places."""

    place: Ints
    new: Ints
    pathogenic: Bools
    proxy: Bools  # seen in gnomAD, and not in ClinVar
    gene: Names
    fold: Ints

    def to_fit_on(self) -> "Substitutions":
        return self[~np.isin(self.gene, list(ASSAYED_GENES.values()))]

    def weights(self) -> Floats:
        weight = np.where(self.proxy, _PROXY_WEIGHT, 1)
        gene = np.unique(self.gene, return_inverse=True)[1]
        in_gene = np.bincount(gene, weight)[gene]
        return np.asarray(weight * np.sqrt(np.minimum(_LARGE_GENE / in_gene, 1)))


def substitutions(pack: Pack) -> Substitutions:
    """All but those that a benchmark holds."""
    exact = write_exact_pack(pack, WORK / "substitutions.pack")
    predictor, labels = EffectPredictor(Settings(pack=exact), "GRCh38"), read_labels()
    snvs = [x for x in (*labels, *read_variants(label_files()[1])) if len(x[2] + x[3]) == 2]
    alleles, held_out = Alleles.of(snvs), Alleles.of(read_variants(held_out_file()))
    free = ~np.isin(allele_keys(predictor, alleles), allele_keys(predictor, held_out))
    calls = usable_calls(predictor, predictor.consequences(alleles[free])[1])
    calls = calls[variant_types(calls) == VariantType.missense]

    sites, variants = sites_of(calls), [snvs[x] for x in np.flatnonzero(free)[calls.hit.edit]]
    genes = np.array(strings(pack.proteins.gene))[sites.transcript]
    found = Substitutions(
        np.load(SWISSPROT_PLACES)[pack.proteins.first_codon[sites.transcript] + sites.codon],
        AMINO_ACID_OF[sites.new.at(0)].astype(np.int64),
        np.array([labels.get(variant, False) for variant in variants]),
        np.array([variant not in labels for variant in variants]),
        genes,
        np.array([fold_of(gene) for gene in genes.tolist()]),
    )
    found = found[(found.place >= 0) & (found.new >= 0)]
    return found[np.argsort(found.place, kind="stable")]


def rich_in_causes(known: Substitutions) -> list[str]:
    """The accessions of the proteins that get the large model, the densest in causes first."""
    accessions, lengths = list(swissprot()), protein_lengths()
    protein = proteins_at(known.place[known.pathogenic])
    density = np.bincount(protein, minlength=len(lengths)) / lengths
    order = np.argsort(-density, kind="stable")
    return [accessions[x] for x in order[density[order] >= 1 / _RESIDUES_PER_CAUSE]]
