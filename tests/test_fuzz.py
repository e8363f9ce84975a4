"""Each fuzz target on its seeds and on a fixed series of their mutations."""

import random
from pathlib import Path

import pytest

from fuzz.target import workplace
from fuzz.targets import TARGETS

TOKENS = [*(bytes([byte]) for byte in b"\t\n\r;=,:<>#.-09A\0\x7f\x80\xff"), b"", b"9" * 20]


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path):
    with workplace(tmp_path):
        yield


def mutated(seed, rng):
    data = bytearray(seed)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = rng.randrange(len(data)), rng.randrange(len(data))
        if rng.random() < 0.4:
            data[at] ^= 1 << rng.randrange(8)
        else:
            data[at : at + 1] = rng.choice([*TOKENS, data[other : other + 30]])
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_mutations_are_read_rightly_or_refused_in_one_line(name):
    target, rng = TARGETS[name], random.Random(0)
    seeds = target.seeds()
    assert all(map(target.accepts, seeds))
    assert {target.accepts(mutated(rng.choice(seeds), rng)) for _ in range(100)} == {True, False}


@pytest.mark.parametrize(
    ("name", "old", "new", "file"),
    [
        ("bgzf", b"benign", b"BENIGN", "in.gz"),
        ("pack", b"A;B", b"X;Y", "pack"),
        ("store", b"0.5", b"0.7", "store"),
        ("model", b"Tree=0", b"Tree=7", "model/missense.txt"),
    ],
)
def test_a_mutation_gets_past_the_checksums(name, old, new, file):
    seeds = TARGETS[name].seeds()
    seed = seeds[name == "bgzf"]
    assert TARGETS[name].accepts(seed.replace(old, new))
    assert new in Path(file).read_bytes()
