"""Which stages the examples can support: a first one for each type, then one a family."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vcfscore.errors import VcfscoreError
from vcfscore.features.neighbourhood import (
    ANY_CAUSE,
    KNOWLEDGE,
    OF_LOST_FUNCTION,
    OF_PROTEIN_CHANGES,
)
from vcfscore.features.sites import VariantType
from vcfscore.model.bundle import POPULATION
from vcfscore.model.stage import any_known, of_types
from vcfscore.training.examples import Examples
from vcfscore.util.arrays import Bools, Floats, Ints

_TRUNCATING = ("stop_lost", "start_lost", "stop_gained", "frameshift")
DISRUPTIVE = ("inframe", *_TRUNCATING, "splice_site")
_NEAR_SPLICE = ("splice_region", "synonymous_at_splice", "splice_tract")
_FIRST_STAGES = {
    "missense": ("missense",),
    "inframe": ("inframe",),
    "truncating": _TRUNCATING,
    "splice_site": ("splice_site",),
    "near_splice": _NEAR_SPLICE,
    "synonymous": ("synonymous",),  # the commonest type, for which a few trees are enough
}
# A rare type learns from its group what a source means.
_SOURCE_GROUPS = (("missense",), DISRUPTIVE, _NEAR_SPLICE, ("synonymous",))
_KNOWLEDGE_STAGES = {
    "known_changes": (("missense", "inframe"), OF_PROTEIN_CHANGES),
    "known_losses": (
        (*_TRUNCATING, "splice_site", "splice_region", "synonymous_at_splice"),
        (*OF_LOST_FUNCTION, "escapes_decay", "relative_position"),
    ),
}
_FEWEST_OF_A_CLASS = 10  # for a type to be scored by a stage


@dataclass(frozen=True)
class Outline:
    name: str
    types: tuple[str, ...]
    family: str | None = None
    triggers: tuple[str, ...] = ()
    features: tuple[str, ...] = ()  # of a knowledge stage
    random_cuts: bool = False


def outlines_of(
    examples: Examples,
    fold: Ints,
    source_families: Mapping[str, str],
    progress: Callable[[str], None],
) -> Iterator[Outline]:
    def learnable(rows: Bools, types: tuple[str, ...]) -> bool:
        """Whether these rows of these types hold enough of both classes, in more than one fold."""
        rows = rows & of_types(examples.type, types)
        return all(
            own.sum() >= _FEWEST_OF_A_CLASS and np.ptp(fold[own]) > 0
            for own in (rows & examples.label, rows & ~examples.label)
        )

    features, covered = examples.features, list[str]()
    for name, wanted in _FIRST_STAGES.items():
        if types := tuple(kind for kind in wanted if learnable(~examples.proxy, (kind,))):
            covered += types
            # Benign truncating variants crowd into a few genes, which exact cuts would single out.
            yield Outline(name, types, random_cuts=wanted == _TRUNCATING)
    if not covered:
        raise VcfscoreError(
            f"no variant type has {_FEWEST_OF_A_CLASS} variants of each class "
            "in several genes; give more labelled variants"
        )
    # Knowledge and frequency come last, so that the score before them can serve as PP3 or BP4.
    families = sorted(
        {*source_families.values(), KNOWLEDGE}, key=lambda x: (x == POPULATION, x == KNOWLEDGE, x)
    )
    for family in families:
        if family == KNOWLEDGE:
            informed = ~np.isnan(features[ANY_CAUSE]) & ~examples.proxy
            for name, (wanted, own) in _KNOWLEDGE_STAGES.items():
                types = tuple(kind for kind in covered if kind in wanted)
                if learnable(informed, types):
                    yield Outline(name, types, KNOWLEDGE, (ANY_CAUSE,), own)
            continue
        names = tuple(name for name, own in source_families.items() if own == family)
        names = tuple(name for name in names if varies(features[name])) or names
        known = any_known(features, names)
        groups = [tuple(kind for kind in group if kind in covered) for group in _SOURCE_GROUPS]
        groups = [group for group in groups if learnable(known, group)]
        present = {VariantType(kind).name for kind in np.unique(examples.type[known])}
        if types := tuple(kind for group in groups for kind in group if kind in present):
            yield Outline(family, types, family, names)
        else:
            progress(f"{family}: left out, as too few labelled variants have a value")


def varies(values: Floats) -> bool:
    return bool(np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf))
