"""Fuzz targets for the parsers that vcfscore has of its own. See docs/architecture.md."""
