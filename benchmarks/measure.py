"""Run a bash command, and print its wall seconds, CPU seconds and peak megabytes.

A child's peak memory starts at its parent's, so this runs as a small process of its own.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path


def memory(process: int) -> int:
    """Of a process and its descendants, with each shared page counted once. 0 off Linux."""
    total, folder = 0, Path(f"/proc/{process}")
    with suppress(OSError, IndexError):
        total += 1024 * int((folder / "smaps_rollup").read_text().split("\nPss:")[1].split()[0])
        for children in folder.glob("task/*/children"):
            total += sum(memory(int(child)) for child in children.read_text().split())
    return total


def main(command: str, watching: bool) -> None:
    """Watching the memory takes time, so a run is either watched or timed."""
    start, peak = time.perf_counter(), 0
    child = os.posix_spawnp("bash", ["bash", "-o", "pipefail", "-c", command], os.environ)
    while not (ended := os.wait4(child, os.WNOHANG * watching))[0]:
        peak = max(peak, memory(child))
        time.sleep(0.02)
    _, status, usage = ended
    peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)
    sys.exit(status != 0)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2] == "watch")
