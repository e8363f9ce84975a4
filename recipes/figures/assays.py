"""Agreement with what was measured in a laboratory."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.stats import spearmanr

from recipes.clinvar import Variant
from recipes.figures.scoring import by_gene, scored
from recipes.figures.tables import AGAINST, against, auroc, interval, mean_of, show
from recipes.inputs import DATA, WORK
from recipes.model import TRAINED
from recipes.training_data import ASSAYED_GENES, EXACT_PACK, source_config, splice_assays, table
from vcfscore.config import Settings, load_settings
from vcfscore.formats.vcf.escapes import strings
from vcfscore.genes.code import LETTER_OF_MASK, RESIDUE_OF_CODON, RESIDUES, STANDARD
from vcfscore.genes.pack import CONTIG_BITS
from vcfscore.genes.pack_file import open_pack
from vcfscore.genes.sequence import Sequences, genome_of
from vcfscore.model.classes import NO_CLASS, Class

# Unlike the shipped model's, its neighbours hold nothing of the assayed genes.
_BLIND = Settings(pack=EXACT_PACK, model=TRAINED)
_PROTEIN_CHANGES = ("missense", "inframe", "stop_gained", "frameshift")
_CODONS = ["".join(bases) for bases in product("ACGT", repeat=3)]
_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def brca1() -> None:
    rows = table(DATA / "benchmarks" / "brca1_saturation.tsv.gz")
    assay = {variant: row[2] == "LOF" for variant, row in rows if row[2] != "INT"}
    labels, found = np.array(list(assay.values())), scored(assay, _BLIND)
    variants = np.arange(len(labels)).astype(str)  # in one gene, the bootstrap is over these
    groups = {kind: found.type == kind for kind in ("missense", "splice_region", "splice_site")}
    groups["pooled"] = ~np.isnan(found.score)
    lines = (
        (
            kind,
            labels[x].sum(),
            (~labels[x]).sum(),
            auroc(labels[x], found.score[x], variants[x], 3),
        )
        for kind, x in groups.items()
    )
    show("BRCA1 saturation editing", ("type", "loss of function", "functional", "AUROC"), lines)


def splicing() -> None:
    rows = splice_assays()
    labels = np.array([row[1] == "1" for row in rows.values()])
    theirs = np.array([row[2] or "nan" for row in rows.values()], float)
    deltas = {variant: [row[2]] for variant, row in rows.items() if row[2]}
    config = WORK / "spliceai.toml"
    config.write_text(source_config(WORK / "deltas.tsv", "splicing", deltas, "spliceai_ds_dl"))
    genes = np.array([row[0].partition(":")[0] for row in rows.values()])
    lines = []
    for test, settings in (("no sources", Settings()), ("with SpliceAI", load_settings(config))):
        found = scored(rows, settings)
        # An allele with no score is one that we do not flag.
        lines.append(against(test, labels, np.nan_to_num(found.score), genes, "SpliceAI", theirs))
        silent = ~np.isin(found.type, _PROTEIN_CHANGES) & ((found.type != "") | (found.gene == ""))
        ours = np.nan_to_num(found.score[silent])
        kept = "of them, those that change no residue"
        lines.append(against(kept, labels[silent], ours, genes[silent], "SpliceAI", theirs[silent]))
        missed = [(found.category[labels] == x).sum() for x in (Class.likely_benign, NO_CLASS)]
        print(f"{test}: of {labels.sum()} with an effect, {missed[0]} are likely_benign", end=" ")
        print(f"and {missed[1]} have no class")
    show("Measured splicing", AGAINST, lines)


def _substitutions(gene: str, measured: dict[str, float]) -> Iterator[tuple[Variant, float]]:
    """Each change as the nearest codon that gives it, where the old one is whole and known."""
    pack = open_pack(EXACT_PACK)
    number = strings(pack.proteins.gene).index(gene)
    cdna = np.arange(pack.proteins.cds_end[number])
    places = genome_of(pack, np.full(len(cdna), number), cdna).reshape(-1, 3)
    masks = Sequences(pack).masks(np.array([number]), cdna[:1], cdna[-1:] + 1).flat()
    bases = LETTER_OF_MASK[masks].tobytes().decode()
    residue_of = dict(zip(_CODONS, (RESIDUES[x] for x in RESIDUE_OF_CODON[STANDARD]), strict=True))
    for change, value in measured.items():
        at = int(change[1:-1]) - 1
        old = bases[at * 3 : at * 3 + 3]
        if residue_of.get(old) != change[0] or np.ptp(places[at]) != 2 or change[0] == change[-1]:
            continue
        codons = [codon for codon in _CODONS if residue_of[codon] == change[-1]]
        new = min(codons, key=lambda codon: sum(map(str.__ne__, codon, old)))
        if pack.placement.strand[number] < 0:
            old, new = (codon.translate(_COMPLEMENT)[::-1] for codon in (old, new))
        contig, start = divmod(int(places[at].min()), 1 << CONTIG_BITS)
        yield (list(pack.contigs)[contig], start + 1, old, new), value


def scans() -> None:
    measured: dict[str, dict[str, float]] = defaultdict(dict)
    with gzip.open(DATA / "benchmarks" / "human_dms.tsv.gz", "rt") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            measured[ASSAYED_GENES[row["protein"]]][row["mutant"]] = float(row["screenscore"])
    usable = {gene: dict(_substitutions(gene, changes)) for gene, changes in measured.items()}
    usable = {gene: changes for gene, changes in usable.items() if len(changes) >= 50}
    found = by_gene(variant for changes in usable.values() for variant in changes)
    ends = np.cumsum([len(changes) for changes in usable.values()])
    rho = np.array(
        [
            spearmanr(-scores, list(changes.values()), nan_policy="omit").statistic
            for scores, changes in zip(np.split(found.score, ends), usable.values(), strict=False)
        ]
    )
    print("\n" + ", ".join(f"{gene} {x:.2f}" for gene, x in zip(usable, rho, strict=True)))
    line = len(usable), f"{ends[-1]:,}", interval(mean_of(rho), 3)
    show("Deep mutational scans", ("proteins", "substitutions", "mean Spearman"), [line])


TABLES = (brca1, splicing, scans)
