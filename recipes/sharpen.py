"""Sharpen the track from `recipes.track` with the large model, and put the pack in the package.

    python -m recipes.sharpen

ClinVar chooses the proteins, so the choice must not show in their track: a booster would learn
that such a track marks a disease gene, and would find every other gene benign. Each protein
therefore keeps its own sensitivities, and the large model only says which residue gets which.
"""

from dataclasses import replace

import numpy as np

from recipes.inputs import SMALL_TRACK, SWISSPROT_PLACES, UNTRACKED, swissprot
from recipes.probe import AMINO_ACIDS, probes_by_fold
from recipes.states import LARGE, States, protein_lengths
from recipes.substitutions import rich_in_causes, substitutions
from recipes.track import PROFILE_WEIGHTS, described_proteins, nearest_profiles
from vcfscore.features.conservation import STEPS_PER_LOG_ODDS
from vcfscore.genes.pack import Pack
from vcfscore.genes.pack_file import EMBEDDED, open_parts, write_parts

_EPOCHS = 2  # more would overfit these fewer genes
_LARGE_SHARE = 0.65  # the two models err differently, so a blend beats either


def sharpened(pack: Pack) -> Pack:
    known, states = substitutions(pack), States(LARGE)
    accessions = rich_in_causes(known)
    chosen = np.repeat(np.isin(list(swissprot()), accessions), protein_lengths())
    causes = chosen[known.place[known.pathogenic]].mean()
    print(
        f"{len(accessions):,} proteins hold {causes:.0%} of causes, {chosen.mean():.0%} of residues"
    )
    known = known[chosen[known.place]].to_fit_on()
    probes = probes_by_fold(states, known, known.weights(), _EPOCHS)

    places = np.load(SWISSPROT_PLACES)
    places[~chosen[places] | (pack.codons.sensitivity == 0)] = -1
    centres = (pack.profiles[1:] * PROFILE_WEIGHTS).reshape(-1, 2 * AMINO_ACIDS)
    sensitivity, profile = pack.codons.sensitivity.copy(), pack.codons.profile.copy()
    for _, codons, log_odds, shapes in described_proteins(pack, places, states, probes):
        steps, shape = sensitivity[codons], centres[profile[codons] - 1]
        blend = steps + _LARGE_SHARE * (log_odds * STEPS_PER_LOG_ODDS - steps)
        sensitivity[codons[np.argsort(blend)]] = np.sort(steps)
        # The likelihoods stay the small model's, as the large one's are plainly more sure.
        shape[:, AMINO_ACIDS:] += _LARGE_SHARE * (shapes - shape)[:, AMINO_ACIDS:]
        profile[codons] = nearest_profiles(shape, centres)
    return replace(pack, codons=replace(pack.codons, sensitivity=sensitivity, profile=profile))


if __name__ == "__main__":
    pack = sharpened(open_parts(SMALL_TRACK, "GRCh38"))
    write_parts(EMBEDDED, [pack, open_parts(UNTRACKED, "GRCh37")])
