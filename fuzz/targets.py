"""Every target, by name."""

from fuzz import places, protocol, stored, streams, tracks

TARGETS = {
    "vcf": streams.VCF,
    "bcf": streams.BCF,
    "bgzf": streams.BGZF,
    "index": places.INDEX,
    "regions": places.REGIONS,
    "worker": protocol.WORKER,
    "gff": stored.GFF,
    "pack": stored.PACK,
    "store": stored.STORE,
    "model": stored.MODEL,
    "bigwig": tracks.BIGWIG,
    "fasta": tracks.FASTA,
}
