"""MAGPIE's training method, from labelled variants to a model and its report."""
