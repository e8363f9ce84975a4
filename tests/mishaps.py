"""Faults that a process brings on itself."""

import ctypes
import os
import resource
import signal
import sys
from pathlib import Path

_SIZE = 600  # bytes: more than a message, and less than any output


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (_SIZE, _SIZE))


def killed_in_mid_write():
    full_disk()
    signal.signal(signal.SIGXFSZ, lambda *_: os.kill(os.getpid(), signal.SIGKILL))


def signalled(number, moment="os.rename", spared=0):
    """As it is about to rename, or to open, one more of its files than `spared`."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    own, seen = f"{Path.cwd()}/", []

    def watch(event, arguments):
        if event == moment and str(arguments[0]).startswith(own):
            seen.append(arguments[0])
            if len(seen) == spared + 1:
                os.kill(os.getpid(), number)

    sys.addaudithook(watch)


def bound_by_permissions():
    """From the next exec on, even for root."""
    if os.geteuid() == 0 and sys.platform == "linux":
        drop_from_bounding_set, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)
