"""Give the pack from `recipes.pack` a track from the small model, for `recipes.sharpen`.

    python -m recipes.track

A gene's track comes from a probe that was fitted without the labels of the gene's fold. Each
residue keeps two bytes: its mean sensitivity, and the nearest of 255 profiles over the amino acids.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from recipes.inputs import SMALL_TRACK, SWISSPROT_PLACES, UNTRACKED
from recipes.probe import AMINO_ACIDS, EFFECT_WEIGHT, Probe, probes_by_fold
from recipes.states import SMALL, States
from recipes.substitutions import substitutions
from vcfscore.features.conservation import STEPS_PER_LOG_ODDS
from vcfscore.formats.vcf.escapes import strings
from vcfscore.genes.pack import Pack
from vcfscore.genes.pack_file import open_parts, write_parts
from vcfscore.training.folds import fold_of
from vcfscore.util.arrays import Floats, Ints

_MIDDLE, _PROFILES, _EPOCHS = 64, 255, 4
PROFILE_WEIGHTS = np.array([[1], [EFFECT_WEIGHT]])


def described_proteins(
    pack: Pack, places: Ints, states: States, probes: list[Probe]
) -> Iterator[tuple[int, Ints, Floats, Floats]]:
    """Each transcript, its codons that have a place, and their mean log-odds and profiles."""
    proteins = pack.proteins
    spans = zip(strings(proteins.gene), proteins.first_codon, pack.codon_counts(), strict=True)
    for number, (gene, first, count) in enumerate(spans):
        codons = first + np.flatnonzero(places[first : first + count] >= 0)
        if len(codons):
            yield number, codons, *probes[fold_of(gene)].describe(states, places[codons])


def nearest_profiles(shapes: Floats, centres: Floats) -> Ints:
    """As rows of `Pack.profiles`, whose first stands for no track."""
    return np.asarray(((centres**2).sum(1) - 2 * shapes @ centres.T).argmin(1) + 1)


def with_track(pack: Pack) -> Pack:
    places, states = np.load(SWISSPROT_PLACES), States(SMALL)
    known = substitutions(pack).to_fit_on()
    known = known[~known.proxy]  # they would shift the scale that users' own models were fitted to
    probes = probes_by_fold(states, known, np.ones(len(known.place)), _EPOCHS)
    examples = [x.describe(states, known.place[known.fold == k])[1] for k, x in enumerate(probes)]
    clusters = MiniBatchKMeans(_PROFILES, batch_size=4096, n_init=1, random_state=0)
    centres = clusters.fit(np.concatenate(examples)).cluster_centers_

    sensitivity, profile = np.zeros((2, len(places)), np.uint8)
    means = np.full(len(pack.proteins.code), np.nan)
    for number, codons, log_odds, shapes in described_proteins(pack, places, states, probes):
        steps = (log_odds * STEPS_PER_LOG_ODDS).round() + _MIDDLE
        sensitivity[codons] = steps.clip(1, 2 * _MIDDLE)
        profile[codons] = nearest_profiles(shapes, centres)
        means[number] = sensitivity[codons].mean()

    profiles = centres.reshape(-1, 2, AMINO_ACIDS) / PROFILE_WEIGHTS
    return replace(
        pack,
        proteins=replace(pack.proteins, track_mean=means),
        codons=replace(pack.codons, sensitivity=sensitivity, profile=profile),
        profiles=np.concatenate([pack.profiles, profiles]),
    )


if __name__ == "__main__":
    write_parts(SMALL_TRACK, [with_track(open_parts(UNTRACKED, "GRCh38"))])
