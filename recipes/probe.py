"""A small network that reads how badly each substitution is taken from a residue's ESM-2 state."""

import torch
from torch import Tensor
from torch.nn import Linear, Parameter
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, gelu

from recipes.states import States
from recipes.substitutions import Substitutions
from vcfscore.training.plan import FOLDS
from vcfscore.util.arrays import Floats, Ints

AMINO_ACIDS = 20  # a state ends with their log-probabilities
EFFECT_WEIGHT = 3.0  # in the distance between profiles, against ESM-2's log-probabilities
_LEAST_LIKELIHOOD = -9.0
_HIDDEN, _RANK, _DROPOUT = 192, 6, 0.35
_BATCH = 512


class Probe(torch.nn.Module):
    def __init__(self, states: Tensor) -> None:
        super().__init__()
        self.centre, self.scale = states.mean(0), states.std(0)
        self.hidden = Linear(states.shape[1], _HIDDEN)
        self.site, self.taste = Linear(_HIDDEN, 1), Linear(_HIDDEN, _RANK)
        self.flavours = Parameter(torch.randn(_RANK, AMINO_ACIDS) * 0.1)
        self.likelihood_weight = Parameter(torch.tensor(-0.2))
        # What a substitution costs anywhere. It is left out of the track: the booster knows it.
        self.anywhere = Parameter(torch.zeros(AMINO_ACIDS, AMINO_ACIDS))

    def forward(self, states: Tensor, old: Tensor) -> Tensor:
        """[residue, new amino acid]: the part of the log-odds that is particular to the residue."""
        hidden = gelu(self.hidden((states - self.centre) / self.scale))
        hidden = dropout(hidden, _DROPOUT, self.training)
        likelihoods = states[:, -AMINO_ACIDS:]
        ratios = likelihoods - likelihoods.gather(1, old[:, None])
        return (
            self.site(hidden) + self.taste(hidden) @ self.flavours + self.likelihood_weight * ratios
        )

    def describe(self, states: States, places: Ints) -> tuple[Floats, Floats]:
        """Each residue's mean log-odds, and its profile: likelihoods, and then effects."""
        own, old = torch.from_numpy(states[places]), torch.from_numpy(states.amino_acids[places])
        effects = self(own, old)
        mean = effects.mean(1, keepdim=True)
        likelihoods = own[:, -AMINO_ACIDS:].clamp_min(_LEAST_LIKELIHOOD)
        profile = torch.cat([likelihoods, (effects - mean) * EFFECT_WEIGHT], 1)
        return (mean[:, 0] + self.anywhere[old].mean(1)).double().numpy(), profile.double().numpy()


def probes_by_fold(
    states: States, known: Substitutions, weights: Floats, epochs: int
) -> list[Probe]:
    """For each fold of genes, one that was fitted without it."""
    columns = states[known.place], states.amino_acids[known.place], known.new, known.pathogenic
    return [
        _fitted(epochs, *(torch.from_numpy(x[known.fold != fold]) for x in (*columns, weights)))
        for fold in range(FOLDS)
    ]


def _fitted(
    epochs: int, states: Tensor, old: Tensor, new: Tensor, labels: Tensor, weights: Tensor
) -> Probe:
    torch.manual_seed(0)
    probe, labels, weights = Probe(states), labels.float(), weights.float()
    optimiser = torch.optim.AdamW(probe.parameters(), weight_decay=0.3, fused=True)
    steps = epochs * -(-len(labels) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    for _ in range(epochs):
        for rows in torch.randperm(len(labels)).split(_BATCH):
            log_odds = probe(states[rows], old[rows]) + probe.anywhere[old[rows]]
            chosen = log_odds.gather(1, new[rows, None])[:, 0]
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(chosen, labels[rows], weights[rows]).backward()
            optimiser.step()
            schedule.step()
    probe.eval().requires_grad_(False)
    return probe
