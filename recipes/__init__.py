"""Scripts that make the embedded packs, the shipped model and the example from public data."""
