"""Pathogenicity scores for every coding and splice-site allele of a human VCF."""

__version__ = "0.1.0"
