"""Judging any predictor on any labelled set. Needs the `evaluate` extra, except for reading."""
