"""Alleles as written, and the one spelling that they are compared in."""
