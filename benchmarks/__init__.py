"""Timings of vcfscore beside its peers, on seeded inputs: `python -m benchmarks [JOB...]`."""
