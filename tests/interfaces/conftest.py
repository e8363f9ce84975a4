import os
import sys
from importlib.resources import files

import pytest

from tests.interfaces.support import AWKWARD, info_by_allele
from tests.sources.support import vcf_source
from vcfscore import annotate


@pytest.fixture(scope="session")
def calls(tmp_path_factory):
    """The example's variants and some awkward records, each with an ID of its own."""
    lines = (files("vcfscore") / "data" / "example.vcf").read_text().splitlines()
    records = [line.split("\t") for line in lines if line[0] != "#"]
    records += [["chr17", pos, ".", ref, alt, ".", ".", info] for pos, ref, alt, info in AWKWARD]
    records.sort(key=lambda row: (row[0][3:].zfill(2).replace("0X", "X"), int(row[1])))
    header = [line for line in lines if line[0] == "#"]
    header.insert(-1, '##INFO=<ID=END,Number=1,Type=Integer,Description="End">')
    body = ["\t".join([*row[:2], f"v{n}", *row[3:]]) for n, row in enumerate(records)]
    path = tmp_path_factory.mktemp("calls") / "calls.vcf"
    path.write_text("\n".join([*header, *body, ""]))
    return path


@pytest.fixture(scope="session")
def expected(calls):
    """What `annotate` writes, by ID and allele number."""
    annotate(calls, calls.with_name("scored.vcf"))
    found = info_by_allele(calls.with_name("scored.vcf").read_text())
    assert sum("VCFSCORE" in values for values in found.values()) > 50
    return found


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    """Settings with a frequency source, of which two fields are copied."""
    folder = tmp_path_factory.mktemp("settings")
    info = {"AF": "A,Float", "AN": "1,Integer", "TAG": "1,String"}
    vcf_source(folder / "af.vcf.gz", ["chr17 7675088 C T AF=0.25;AN=1000;TAG=@a=b"], info)
    (folder / "config.toml").write_text(
        '[sources.gnomad]\npath = "af.vcf.gz"\npreset = "gnomad"\ncopy = ["AN", "TAG"]\n'
    )
    return folder / "config.toml"


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """Put a shell script on PATH as `vcfscore`. In it, `real` is the program itself."""

    def install(script='exec $real "$@"'):
        (tmp_path / "bin").mkdir(exist_ok=True)
        program = tmp_path / "bin" / "vcfscore"
        program.write_text(f'#!/bin/sh\nreal="{sys.executable} -m vcfscore"\n{script}\n')
        program.chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    install()
    return install
