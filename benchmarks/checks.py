"""Whether an output holds its input's records, checked without vcfscore's own readers."""

import hashlib
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from benchmarks.runner import WrongOutput, bcftools, quoted

_ADDED = re.compile(rb";VCFSCORE[^\t\n]*")
_ADDED_ALONE = re.compile(rb"\tVCFSCORE[^\t\n]*")


def scored_copy_of(source: Path, least: int = 1) -> Callable[[Path], str]:
    """The records are those of `source` plus our fields, and at least so many have a score."""

    def check(output: Path) -> str:
        digest, records, scored = _fingerprint(output)
        if (digest, records) != _input_fingerprint(source)[:2]:
            raise WrongOutput(f"{output} differs from {source} in more than our fields")
        if scored < least:
            raise WrongOutput(f"{output} has {scored:,} scores; expected at least {least:,}")
        return f"{records:,} records, {scored:,} scored"

    return check


def as_many_records_as(source: Path) -> Callable[[Path], str]:
    """For peers, which rewrite numbers."""

    def check(output: Path) -> str:
        records = sum(text.count(b"\n") for text in _records(output))
        if records != record_count(source):
            raise WrongOutput(f"{output} has {records:,} records, and {source} has not")
        return f"{records:,} records"

    return check


def record_count(source: Path) -> int:
    return _input_fingerprint(source)[1]


def _fingerprint(path: Path) -> tuple[bytes, int, int]:
    digest, records, scored = hashlib.sha256(), 0, 0
    for text in _records(path):
        digest.update(_ADDED_ALONE.sub(b"\t.", _ADDED.sub(b"", text)))
        records += text.count(b"\n")
        scored += text.count(b"VCFSCORE=")
    return digest.digest(), records, scored


_input_fingerprint = cache(_fingerprint)


def _records(path: Path) -> Iterator[bytes]:
    """The text below the header, in pieces that end with a line."""
    reader = {".bcf": f"{bcftools()} view", ".gz": "gzip -dc", ".bgz": "gzip -dc"}.get(
        path.suffix, "cat"
    )
    with subprocess.Popen(f"{reader} {quoted(path)}", shell=True, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        while child.stdout.readline().startswith(b"##"):
            pass
        while text := child.stdout.read(1 << 22):
            yield text + child.stdout.readline()
    if child.returncode:
        raise WrongOutput(f"{path} cannot be read")
