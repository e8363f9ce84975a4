"""ClinVar's variants by type, from boosters that were fitted without the variant's gene."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from recipes.figures.scoring import Scored, as_if_new, by_gene
from recipes.figures.tables import auroc, by_each_gene, interval, mean_of, show
from recipes.training_data import frequencies, read_labels
from vcfscore.model.classes import Class
from vcfscore.training.report import TYPE_NAMES
from vcfscore.util.arrays import Bools

_MAGPIE_TYPES = ("missense", "stop_gained", "stop_lost", "start_lost", "frameshift", "inframe")
_FEWEST_GENES = 20


@cache
def _clinvar(knowledge: bool) -> tuple[Bools, Scored]:
    found = by_gene(read_labels(), knowledge)
    rows = np.flatnonzero((found.type != "") & ~np.isnan(found.score))
    return np.fromiter(read_labels().values(), bool)[rows], found[rows]


def _groups(found: Scored) -> Iterator[tuple[str, Bools]]:
    for kind in TYPE_NAMES.tolist():
        yield kind, found.type == kind
    yield "pooled", found.type != ""


def types() -> None:
    lines: dict[str, list[str]] = {}
    for knowledge in (False, True):
        labels, found = _clinvar(knowledge)
        for kind, rows in _groups(found):
            own = labels[rows], found.score[rows], found.gene[rows]
            counts = f"{labels[rows].sum():,}", f"{(~labels[rows]).sum():,}"
            genes = by_each_gene(*own)
            within = interval(mean_of(genes), 3) if len(genes) >= _FEWEST_GENES else ""
            lines.setdefault(kind, [kind, *counts]).extend([auroc(*own, 3), within])
    header = "AUROC, no knowledge", "within genes", "with knowledge", "within genes"
    show("By type, no sources", ("type", "pathogenic", "benign", *header), lines.values())


def _classes(labels: Bools, found: Scored) -> list[str]:
    """The share of each label that gets its class, and the causes that are called benign."""
    if not labels.any() or labels.all():
        return ["", "", ""]
    benign, pathogenic = (
        found.by_score == x for x in (Class.likely_benign, Class.likely_pathogenic)
    )

    def called(given: Bools, right: Bools) -> str:
        return f"{given[right].mean():.1%} at {right[given].mean():.1%}" if given.any() else "never"

    return [called(pathogenic, labels), called(benign, ~labels), f"{benign[labels].mean():.1%}"]


def classes() -> None:
    header = "likely_pathogenic", "likely_benign", "causes called benign"
    labels, found = _clinvar(True)
    lines = ([kind, *_classes(labels[rows], found[rows])] for kind, rows in _groups(found))
    show("Classes by the score alone, no sources", ("type", *header), lines)

    variants = [variant for variant in frequencies() if variant in read_labels()]
    labels = np.array([read_labels()[variant] for variant in variants])
    af = np.array([frequencies()[variant][0] for variant in variants], float)
    found = by_gene(variants, af=af)
    bands = {"0": af == 0, "under 1e-4": (af > 0) & (af < 1e-4)}
    bands |= {"1e-4 to 0.01": (af >= 1e-4) & (af < 0.01), "from 0.01": af >= 0.01}
    truncating = np.isin(found.type, ("stop_gained", "frameshift", "splice_site"))
    by_band = []
    for kind, of_kind in (("missense", found.type == "missense"), ("truncating", truncating)):
        for band, in_band in bands.items():
            rows = of_kind & in_band & ~np.isnan(found.score)
            counts = f"{labels[rows].sum():,}", f"{(~labels[rows]).sum():,}"
            by_band.append([kind, band, *counts, *_classes(labels[rows], found[rows])])
    show("With a frequency", ("type", "AF", "pathogenic", "benign", *header), by_band)

    groups = {kind: found.type == kind for kind in _MAGPIE_TYPES}
    groups["pooled"] = np.isin(found.type, _MAGPIE_TYPES)
    show(
        "MAGPIE's six types, with AF",
        ("type", "variants", "AUROC"),
        (
            (kind, f"{rows.sum():,}", auroc(labels[rows], found.score[rows], found.gene[rows]))
            for kind, rows in groups.items()
            if min(labels[rows].sum(), (~labels[rows]).sum()) >= 5
        ),
    )


def genes() -> None:
    """MAGPIE's four genes: the share of their causes that the score makes likely_pathogenic."""
    lines: dict[str, list[str]] = {}
    for knowledge in (False, True):
        labels, found = _clinvar(knowledge)
        for gene in ("ATP7B", "CFTR", "FBN1", "LMNA"):
            causes = found[labels & (found.gene == gene)]
            hit = causes.by_score == Class.likely_pathogenic
            shares = f"{hit.mean():.0%}", f"{hit[causes.type == 'missense'].mean():.0%}"
            lines.setdefault(gene, [gene, f"{len(hit):,}"]).extend(shares)
    header = "gene", "causes", "no knowledge", "of missense", "with knowledge", "of missense"
    show("Causes called likely_pathogenic", header, lines.values())


def sharpening() -> None:
    """What the large model adds, and whether having it raises the scores of a protein."""
    snvs = [variant for variant in read_labels() if len(variant[2] + variant[3]) == 2]
    sharp = by_gene(snvs, knowledge=False)
    rows = np.flatnonzero((sharp.type == "missense") & ~np.isnan(sharp.score))
    missense = [snvs[row] for row in rows]
    labels, genes = np.array([read_labels()[x] for x in missense]), sharp.gene[rows]
    before, after = as_if_new(missense).score, sharp.score[rows]
    moved = np.isin(genes, genes[np.abs(after - before) > 0])
    lines = (
        (
            track,
            auroc(labels, scores, genes),
            interval(mean_of(by_each_gene(labels, scores, genes))),
            *(f"{np.nanmean(scores[moved & own]):.3f}" for own in (labels, ~labels)),
        )
        for track, scores in (("small model", before), ("sharpened", after))
    )
    header = "track", "AUROC", "within genes", "mean of a cause where sharpened", "of a benign one"
    show("Missense, no knowledge", header, lines)


TABLES = (types, classes, genes, sharpening)
