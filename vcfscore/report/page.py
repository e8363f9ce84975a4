"""The report as one file: its script, its style and its data, and nothing from elsewhere."""

import json
from base64 import b64encode
from dataclasses import asdict
from hashlib import sha256
from html import escape
from pathlib import Path

import deflate

from vcfscore import __version__
from vcfscore.genes.terms import Term
from vcfscore.model.classes import EVIDENCE
from vcfscore.report.findings import COLUMNS, Finder
from vcfscore.report.genotypes import KEYS
from vcfscore.report.shortlist import Shortlist
from vcfscore.report.totals import BINS, Totals
from vcfscore.report.wording import FEATURES, NOTES

STATIC = Path(__file__).parent / "static"
_SCRIPTS = ("common.js", "alleles.js", "table.js", "filters.js", "overview.js", "report.js")
_STYLES = ("common.css", "report.css")
_LEVEL = 1


def page(title: str, finder: Finder, totals: Totals, shortlist: Shortlist) -> bytes:
    facts = json.dumps(_facts(finder, totals, shortlist)).encode()
    # The file's own text reaches the page only here, where it cannot be taken for markup.
    data = deflate.gzip_compress(b"\n".join([facts, shortlist.kept.text.flat().data]), _LEVEL)
    script, style = ("\n".join(map(_static, names)) for names in (_SCRIPTS, _STYLES))
    policy = f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}"
    text = _static("report.html").format(
        title=escape(title),
        policy=f"{policy}; img-src data:; base-uri 'none'; form-action 'none'",
        version=__version__,
        style=style,
        script=script,
        data=b64encode(data).decode(),
    )
    return text.encode(errors="replace")


def _facts(finder: Finder, totals: Totals, shortlist: Shortlist) -> dict[str, object]:
    provenance, samples, genes = finder.provenance, finder.samples, finder.genes
    return {
        "columns": COLUMNS,
        "copied": provenance.copied,
        "genotypeKeys": KEYS,
        "samples": [samples.names[number] for number in samples.shown],
        "cohort": samples.names if samples.summarised else [],
        "samplesChosen": samples.chosen,
        "symbols": [*genes.symbols, *totals.genes],
        "genesChosen": list(genes.wanted.values()),
        "assembly": provenance.assembly,
        "run": provenance.notes,
        "narrowedBy": provenance.narrowed_by,
        "hasFrequency": "VCFSCORE_AF" in provenance.declared,
        "explained": "VCFSCORE_WHY" in provenance.declared,
        "sources": [asdict(each) | {"hits": totals.hits[each.name]} for each in provenance.sources],
        "records": totals.records,
        "strayContigs": [
            (contig, count)
            for contig, count in sorted(totals.contigs.items())
            if genes.lacks_contig(provenance.notes.get("pack", ""), contig)
        ],
        "passedOver": totals.passed_over,
        "classes": dict(sorted(totals.classes.items())),
        "bins": BINS,
        "scores": sorted([*cell, count] for cell, count in totals.scores.items()),
        "reasons": sorted(totals.reasons.items()),
        "caveats": sorted(totals.caveats.items()),
        "frequencies": dict(totals.frequencies),
        "omitted": sorted(shortlist.omitted.items()),
        "terms": [term.name for term in Term],
        "evidence": EVIDENCE,
        "noteWords": NOTES,
        "featureWords": FEATURES,
    }


def _static(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
