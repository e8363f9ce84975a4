"""Scores for the figures: as shipped, or from models fitted without the variant's gene."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from recipes.clinvar import Variant
from recipes.inputs import SMALL_TRACK, WORK
from recipes.model import TRAINED
from recipes.training_data import EXACT_PACK, write_exact_pack
from vcfscore.alleles.batch import Alleles
from vcfscore.config import Settings
from vcfscore.core.annotator import Annotator
from vcfscore.core.effects import EffectPredictor
from vcfscore.features.neighbourhood import KNOWLEDGE
from vcfscore.features.sites import variant_types
from vcfscore.formats.vcf.escapes import strings
from vcfscore.genes.pack_file import open_parts
from vcfscore.genes.terms import most_severe
from vcfscore.model.bundle import read_model, write_model
from vcfscore.model.classes import NO_CLASS, classes
from vcfscore.training.folds import Names, fold_of
from vcfscore.training.plan import FOLDS
from vcfscore.training.report import TYPE_NAMES
from vcfscore.training.run import FOLD_MODELS
from vcfscore.util.arrays import Bytes, Columns, Floats, Ints

_BATCH = 100_000


@dataclass(frozen=True)
class Scored(Columns):
    gene: Names
    type: Names  # empty where the kind of change is open
    score: Floats
    category: Bytes
    by_score: Bytes  # the class before anything that is known of the allele itself moves it


def scored(
    variants: Iterable[Variant], settings: Settings | None = None, af: Floats | None = None
) -> Scored:
    """By default as a user gets them: the shipped model, with no FASTA and no sources."""
    settings, alleles = settings or Settings(), Alleles.of(variants)
    found = _unscored(alleles, settings)
    _fill(found, alleles, np.arange(len(alleles)), settings, af)
    return found


def by_gene(
    variants: Iterable[Variant],
    knowledge: bool = True,
    af: Floats | None = None,
    pack: Path = EXACT_PACK,
) -> Scored:
    """From the fold that lacks each variant's gene, with exact codons where they are known."""
    settings, alleles = Settings(pack=pack), Alleles.of(variants)
    found = _unscored(alleles, settings)
    fold = np.array([fold_of(name) for name in found.gene.tolist()])
    for number in range(FOLDS):
        model = TRAINED / FOLD_MODELS / str(number)
        own = replace(settings, model=model if knowledge else without_knowledge(model))
        _fill(found, alleles, np.flatnonzero(fold == number), own, af, number)
    return found


def as_if_new(variants: Iterable[Variant]) -> Scored:
    """As in a gene with no known cause, which has no neighbours and no sharpened track."""
    return by_gene(variants, knowledge=False, pack=_unsharpened_pack())


@cache
def _unsharpened_pack() -> Path:
    return write_exact_pack(open_parts(SMALL_TRACK, "GRCh38"), WORK / "unsharpened.pack")


@cache
def without_knowledge(folder: Path) -> Path:
    model, target = read_model(folder), WORK / "without_knowledge" / folder.name
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    stages = tuple(stage for stage in model.stages if stage.family != KNOWLEDGE)
    write_model(target, replace(model, stages=stages, neighbours=None))
    return target


def _unscored(alleles: Alleles, settings: Settings) -> Scored:
    """The gene and type of each allele's most severe call."""
    predictor = EffectPredictor(settings, settings.assembly or "GRCh38")
    calls, proteins = predictor.consequences(alleles)[1], predictor.pack.proteins
    order = np.lexsort((proteins.secondary[calls.hit.transcript], most_severe(calls.change.terms)))
    calls = calls[order[::-1]]  # the last assignment holds
    genes, count = np.array(strings(proteins.gene)), len(alleles)
    gene, kind = np.zeros(count, genes.dtype), np.zeros(count, TYPE_NAMES.dtype)
    gene[calls.hit.edit] = genes[calls.hit.transcript]
    kind[calls.hit.edit] = np.where(calls.change.certain, TYPE_NAMES[variant_types(calls)], "")
    return Scored(gene, kind, np.full(count, np.nan), *np.full((2, count), NO_CLASS, np.uint8))


def _fill(
    into: Scored,
    alleles: Alleles,
    rows: Ints,
    settings: Settings,
    af: Floats | None,
    fold: int | None = None,
) -> None:
    annotator = Annotator(settings, settings.assembly or "GRCh38")
    for some in np.array_split(rows, len(rows) // _BATCH + 1):
        found = annotator.annotate(alleles[some], frequency=None if af is None else af[some])
        fair = np.ones(len(some), bool)
        if fold is not None:  # where genes overlap, the score may be that of one in another fold
            fair = np.array([fold_of(name) == fold for name in strings(found.gene)], bool)
        by_score = classes(found.score, found.benign_up_to, found.pathogenic_from)
        into.score[some[fair]], into.by_score[some[fair]] = found.score[fair], by_score[fair]
        into.category[some[fair]] = found.category[fair]
