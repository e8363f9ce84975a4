"""The user's feature sources, joined to alleles."""

from vcfscore.sources.joined import Sources

__all__ = ["Sources"]
