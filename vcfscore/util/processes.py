"""Work on forked copies of this process, which do not wait for each other's GIL."""

import ctypes
import gc
import io
import mmap
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing, suppress
from itertools import cycle
from typing import Any

from vcfscore.errors import VcfscoreError
from vcfscore.util.counters import Counters
from vcfscore.util.threads import Item, Result, has_room_for, in_order, most_pending, ordered_map

_SLOT_SIZE = 48 << 20  # only the pages in use take memory; what does not fit goes by pipe
_OWN_THREADS = 3  # one that reads, and the pool's two
_ON_PARENTS_DEATH = 1  # PR_SET_PDEATHSIG
_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}

_Place = tuple[int, int] | bytes  # in a slot, or the bytes themselves
_inherited: tuple[Callable[[Any], Any], list[memoryview], Counters]  # set in a worker


def can_fork() -> bool:
    """macOS's own libraries do not survive a fork, and nor does a lock held by another thread."""
    return sys.platform == "linux" and threading.active_count() == 1


def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    may_fork: bool,
    counts: Counters | None = None,
) -> Generator[Result, None, None]:
    """`ordered_map`, on processes where that is allowed and safe.

    Of what `work` changes, only its additions to `counts` are sure to last. Buffers in a
    result hold until the next result is taken.
    """
    counts = counts or Counters()
    if may_fork and workers > 1 and can_fork() and has_room_for(workers + _OWN_THREADS):
        with suppress(OSError, NotImplementedError):  # no shared memory, as in some containers
            return _forked_map(*_pool(work, workers, counts), items, counts)
    return ordered_map(work, items, workers)


def _pool(
    work: Callable[[Any], Any], workers: int, counts: Counters
) -> tuple[Executor, list[memoryview]]:
    """Its pipes carry only places: an item and its result lie in a slot of shared memory."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    slots = [memoryview(mmap.mmap(-1, _SLOT_SIZE)) for _ in range(most_pending(workers))]
    inherited = os.getpid(), work, slots, counts
    return ProcessPoolExecutor(workers, get_context("fork"), _start_worker, inherited), slots


def _forked_map(
    pool: Executor, slots: list[memoryview], items: Iterable[Item], counts: Counters
) -> Generator[Any, None, None]:
    from multiprocessing import active_children

    turns, others = cycle(range(len(slots))), set(active_children())

    def submit(item: Item) -> Future[tuple[int, _Place]]:
        number = next(turns)
        packer = _Packer(slots[number], 0)
        return pool.submit(_serve, number, packer.pack(item), packer.used)

    try:
        gc.freeze()  # a collection would touch, and so copy, every inherited object
        # The workers keep these signals blocked: it is for this process to end them.
        held = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        try:
            pool.submit(int)  # forks them all, before there is a thread to read the items
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, held)
        with closing(in_order(submit, items, len(slots))) as replies:
            for number, place in replies:
                result, news = _Unpacker(slots[number], place).load()
                counts.add(news)
                yield result
    except BrokenExecutor:
        raise VcfscoreError(
            "a worker process was killed, perhaps for want of memory; "
            "give the job more, or use fewer --threads"
        ) from None
    finally:
        for worker in set(active_children()) - others:
            worker.kill()  # an item may take minutes
        pool.shutdown()


def _start_worker(
    parent: int, work: Callable[[Any], Any], slots: list[memoryview], counts: Counters
) -> None:
    global _inherited
    _inherited = work, slots, counts
    ctypes.CDLL(None).prctl(_ON_PARENTS_DEATH, signal.SIGKILL)
    if os.getppid() != parent:  # it died before we asked to be told
        os._exit(1)


def _serve(number: int, place: _Place, used: int) -> tuple[int, _Place]:
    work, slots, counts = _inherited
    before = counts.copy()
    result = work(_Unpacker(slots[number], place).load())
    return number, _Packer(slots[number], used).pack((result, counts.copy() - before))


class _Packer(pickle.Pickler):
    """Copies each buffer into the slot once, where a pipe would copy it four times."""

    def __init__(self, slot: memoryview, used: int) -> None:
        self._slot, self.used, self._pickled = slot, used, io.BytesIO()
        super().__init__(self._pickled, pickle.HIGHEST_PROTOCOL)

    def pack(self, value: Any) -> _Place:
        self.dump(value)
        return self._put(self._pickled.getbuffer())

    def persistent_id(self, value: Any) -> _Place | None:
        return self._put(value) if type(value) is memoryview else None

    def _put(self, buffer: memoryview) -> _Place:
        start, end = self.used, self.used + len(buffer)
        if end > len(self._slot):
            return buffer.tobytes()
        self._slot[start:end], self.used = buffer, end
        return start, end


class _Unpacker(pickle.Unpickler):
    def __init__(self, slot: memoryview, place: _Place) -> None:
        self._slot = slot
        super().__init__(io.BytesIO(self.persistent_load(place)))

    def persistent_load(self, place: _Place) -> memoryview:
        return memoryview(place) if isinstance(place, bytes) else self._slot[slice(*place)]
