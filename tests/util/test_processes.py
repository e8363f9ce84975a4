import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.sources.support import GNOMAD, indexed, vcf_text
from vcfscore.genes.pack_file import EMBEDDED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

# Run in a process of their own, as the test runner has threads.
PRELUDE = """
import os, time
from vcfscore.util.counters import Counters
from vcfscore.util.processes import parallel_map
"""
IN_ORDER = """
counts = Counters()
counts.add({("seen", "before"): 5})
def work(item):
    time.sleep(item[0] % 3 / 500)
    counts.add({("seen", os.getpid()): 1})
    return item[0], item[1][1:], memoryview(bytes([item[0]]) * len(item[1]))
sizes = [30 << 20 if n == 7 else 1000 * n + 1 for n in range(40)]  # one is more than a slot holds
items = ((n, memoryview(bytes([n + 1]) * size)) for n, size in enumerate(sizes))
for n, (number, given, made) in enumerate(parallel_map(work, items, 3, True, counts)):
    time.sleep(0.003)  # the workers run ahead, and must leave this result alone
    assert (number, bytes(given), bytes(made)) == (
        n, bytes([n + 1]) * (sizes[n] - 1), bytes([n]) * sizes[n]
    )
seen = counts.of("seen")
assert (n, seen.pop("before"), seen.total(), len(seen)) == (39, 5, 40, 3)
assert os.getpid() not in seen
"""
FAILING = """
results = []
try:
    results.extend(parallel_map(lambda n: 1 // (5 - n) * 0 + n, range(9), 2, True))
except ZeroDivisionError:
    assert results == [0, 1, 2, 3, 4]
else:
    raise AssertionError
assert not open(f"/proc/self/task/{os.getpid()}/children").read()
"""
BESIDE_A_THREAD = """
import threading
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
assert set(parallel_map(lambda _: os.getpid(), range(9), 2, True)) == {os.getpid()}
"""


@pytest.mark.parametrize(
    "program", [IN_ORDER, FAILING, BESIDE_A_THREAD], ids=["order", "failure", "thread"]
)
def test_the_runner(program):
    subprocess.run([sys.executable, "-c", PRELUDE + program], check=True, timeout=60)


@pytest.fixture(scope="module")
def example():
    lines = EMBEDDED.with_name("example.vcf").read_bytes().splitlines(True)
    header = b"".join(line for line in lines if line.startswith(b"#"))
    return header, b"".join(line for line in lines if not line.startswith(b"#"))


def test_processes_give_the_output_and_the_counts_of_one(vcfscore, example, tmp_path):
    header, records = example
    (path := tmp_path / "in.vcf").write_bytes(header + records * 600)
    chrom, pos, _, ref, alt = records.decode().split()[:5]
    row = f"{chrom} {pos} {ref} {alt} AF=0.02;AN=1000"
    source = indexed(tmp_path / "g.gz", vcf_text([row], GNOMAD))
    options = [path, "-s", f"gnomad={source}", "--copy", "gnomad:AF", "--threads"]
    one, three = (vcfscore("annotate", *options, count) for count in (1, 3))
    assert b"gnomad_AF=0.02" in one.stdout and "for copying" in one.stderr
    assert three.stdout.replace(b"--threads 3", b"--threads 1") == one.stdout
    assert three.stderr == one.stderr


@pytest.fixture
def waiting(example, tmp_path):
    """A run whose input stays open, and its workers."""
    command = [sys.executable, "-m", "vcfscore", "annotate", "--threads", "2", "-o", "out.vcf"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--assembly", "GRCh38"], cwd=tmp_path, **pipes) as run:
        run.stdin.write(example[0] + example[1] * 500)  # more than the first chunk
        run.stdin.flush()
        deadline, children = time.monotonic() + 60, Path(f"/proc/{run.pid}/task/{run.pid}/children")
        while len(workers := children.read_text().split()) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        yield run, [int(worker) for worker in workers]


def test_a_killed_worker_fails_the_run(waiting, tmp_path):
    run, workers = waiting
    os.kill(workers[0], signal.SIGKILL)
    with suppress(FileNotFoundError, ProcessLookupError):
        while ") Z " not in Path(f"/proc/{workers[0]}/stat").read_text():
            time.sleep(0.01)
    error = run.communicate(timeout=60)[1].decode()
    assert run.returncode == 1
    assert error.startswith("vcfscore: a worker process was killed") and error.count("\n") == 1
    assert list(tmp_path.iterdir()) == []


def test_workers_do_not_outlive_a_killed_run(waiting):
    run, _ = waiting
    run.kill()
    assert run.communicate(timeout=60)[1] == b""  # the workers hold the pipe until they end


def test_a_worker_ends_if_the_run_was_killed_before_it_started():
    start = "import sys, vcfscore.util.processes as p; p._start_worker(int(sys.argv[1]), 0, [], 0)"
    for parent, status in ((os.getpid(), 0), (-1, 1)):
        ended = subprocess.run([sys.executable, "-c", start, str(parent)], capture_output=True)
        assert (ended.returncode, ended.stderr) == (status, b"")
