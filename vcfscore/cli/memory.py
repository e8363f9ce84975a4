"""Tuning the allocator for commands that work through chunks."""

import ctypes
import sys


def keep_freed_memory() -> None:
    """Or glibc would return each chunk's arrays to the system, and fault them in for the next."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold, arena_max = -1, -3, -8
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)
        mallopt(arena_max, 1)
