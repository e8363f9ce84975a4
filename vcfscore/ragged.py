"""Many byte strings as views into one buffer, with string operations on all of them at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vcfscore.arrays import Bools, Bytes, Hashes, Ints, Rows, offsets, owners, ranges

_SHORT = 5  # bytes up to which indexing each one is quickest
_STRIDE, _MOST_STRIDED = 32, 256
_PADDING = np.zeros(_STRIDE, np.uint8)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def byte_table(old: bytes, new: bytes) -> Bytes:
    """A look-up table for `Ragged.mapped` that replaces each byte of `old` by that of `new`."""
    return np.frombuffer(bytes.maketrans(old, new), np.uint8)


def byte_set(members: bytes) -> Bools:
    """A look-up table for `Ragged.find` and `Ragged.contains`."""
    table = np.zeros(256, bool)
    table[list(members)] = True
    return table


@dataclass(frozen=True, slots=True)
class Ragged:
    data: Bytes
    start: Ints
    length: Ints

    @classmethod
    def packed(cls, data: Bytes, length: Ints) -> Self:
        """Strings that lie end to end in `data`."""
        return cls(data, offsets(length), length)

    @classmethod
    def of(cls, strings: Iterable[bytes]) -> Self:
        strings = list(strings)
        length = np.fromiter(map(len, strings), np.int64, len(strings))
        return cls.packed(np.frombuffer(b"".join(strings), np.uint8), length)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Rows) -> "Ragged":
        return Ragged(self.data, self.start[rows], self.length[rows])

    def tolist(self) -> list[bytes]:
        text, ends = self.flat().tobytes(), np.cumsum(self.length).tolist()
        return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def flat(self) -> Bytes:
        """All strings end to end."""
        total = self.length.sum()
        if total == len(self) and self.length.all():
            return self.data[self.start]
        if total > _MOST_STRIDED * 4 * len(self):
            return np.frombuffer(bytearray().join(self.views()), np.uint8)
        if total <= _SHORT * len(self):
            return self.data[ranges(self.start, self.length)]
        # In order, so that what spills past a string is overwritten by the next.
        strides = (self.length + _STRIDE - 1) // _STRIDE
        step = ranges(np.zeros_like(strides), strides) * _STRIDE
        source, target = (
            np.repeat(at, strides) + step for at in (self.start, offsets(self.length))
        )
        flat = np.empty(total + _STRIDE, np.uint8)
        windows(flat, _STRIDE)[target] = self._strides()[source]
        return flat[:total]

    def _strides(self) -> NDArray[np.void]:
        # Padded only if need be, since the strings may lie in a whole chunk.
        roomy = (self.start + self.length).max() + _STRIDE <= len(self.data)
        return windows(self.data if roomy else np.append(self.data, _PADDING), _STRIDE)

    def views(self) -> list[memoryview]:
        view = np.ascontiguousarray(self.data).data
        bounds = zip(self.start.tolist(), (self.start + self.length).tolist(), strict=True)
        return [view[start:end] for start, end in bounds]

    def at(self, offset: Ints | int) -> Bytes:
        """Each string's byte at `offset`, or 0 where that lies outside it."""
        if not len(self.data):
            return np.zeros(len(self), np.uint8)
        inside = (offset >= 0) & (offset < self.length)
        found: Bytes = self.data.take(self.start + offset, mode="clip") * inside
        return found

    def cut(self, left: Ints | int, right: Ints | int = 0) -> "Ragged":
        """Without the first `left` and last `right` bytes."""
        return Ragged(self.data, self.start + left, self.length - left - right)

    def head(self, length: Ints | int) -> "Ragged":
        return Ragged(self.data, self.start, np.minimum(self.length, length))

    def mapped(self, table: Bytes) -> "Ragged":
        return Ragged.packed(table.take(self.flat()), self.length)

    def reversed(self) -> "Ragged":
        return Ragged(self.data[::-1], len(self.data) - self.start - self.length, self.length)

    def find(self, wanted: Bools) -> Ints:
        """The offset of each string's first byte in the set, or its length if it has none."""
        return first_true(wanted.take(self.flat()), self.length)

    def contains(self, wanted: Bools) -> Bools:
        return self.find(wanted) < self.length

    def equals(self, other: "Ragged | bytes") -> Bools:
        if isinstance(other, bytes):
            other = Ragged.of([other])[np.zeros(len(self), np.int64)]
        same: Bools = self.length == other.length
        same[same] = common_prefix(self[same], other[same]) == self.length[same]
        return same

    def hashes(self) -> Hashes:
        """A 64-bit hash of each string. Compiled stores hold these: it must never change."""
        place = ranges(np.ones(len(self), np.int64), self.length).astype(np.uint64)
        sums = np.zeros(len(place) + 1, np.uint64)
        np.cumsum(scramble(place << np.uint64(8) | self.flat()), out=sums[1:])
        first = offsets(self.length)
        hashes: Hashes = sums[first + self.length] - sums[first]
        return hashes


def scramble(values: Hashes) -> Hashes:
    """A one-to-one mix of the bits of 64-bit integers."""
    for shift in (32, 29, 32):
        values = values * _MIXER
        values ^= values >> np.uint64(shift)
    return values


def first_true(flags: Bools, length: Ints) -> Ints:
    """For runs of flags laid end to end, the offset of each run's first True, or its length."""
    first = offsets(length)
    hits = np.append(np.flatnonzero(flags), len(flags))
    found: Ints = np.minimum(hits[np.searchsorted(hits, first)] - first, length)
    return found


def common_prefix(one: Ragged, other: Ragged) -> Ints:
    length = np.minimum(one.length, other.length)
    return first_true(one.head(length).flat() != other.head(length).flat(), length)


def common_suffix(one: Ragged, other: Ragged) -> Ints:
    return common_prefix(one.reversed(), other.reversed())


def windows(data: Bytes, size: int) -> NDArray[np.void]:
    """The `size` bytes from each place as one item, which is read or written in one step."""
    return np.ndarray(len(data) - size + 1, f"V{size}", np.ascontiguousarray(data), strides=(1,))


def join(*parts: Ragged) -> Ragged:
    """Row by row, the concatenation of the parts, with gaps left between the rows.

    Bytes move 32 at a time. What spills past a part is overwritten by the next, or is in the gap.
    """
    length = np.sum([part.length for part in parts], axis=0)
    start = offsets(length + _STRIDE)
    data = np.empty(length.sum() + _STRIDE * (len(length) + 1), np.uint8)
    target, cursor = windows(data, _STRIDE), start.copy()
    for part in parts:
        longest = int(part.length.max(initial=0))
        if longest > _MOST_STRIDED:
            long = np.flatnonzero(part.length > _MOST_STRIDED)
            for at, view in zip(cursor[long].tolist(), part[long].views(), strict=True):
                data.data[at : at + len(view)] = view
        if longest:
            source = part._strides()
            for done in range(0, min(longest, _MOST_STRIDED), _STRIDE):
                wanted = (part.length > done) & (part.length <= _MOST_STRIDED)
                rows: Rows = slice(None) if wanted.all() else np.flatnonzero(wanted)
                target[cursor[rows] + done] = source[part.start[rows] + done]
        cursor += part.length
    return Ragged(data, start, length)


def rotated(strings: Ragged, shift: Ints) -> Ragged:
    """Each non-empty string with its last `shift` bytes moved to the front, cyclically."""
    row = owners(strings.length)
    place = ranges(-shift, strings.length) % strings.length[row]
    return Ragged.packed(strings.data[strings.start[row] + place], strings.length)


def scattered(count: int, parts: Iterable[tuple[Ints, Ragged]]) -> Ragged:
    """`count` strings, empty but for the rows that each part fills."""
    start, length = np.zeros((2, count), np.int64)
    pieces, used = [np.zeros(0, np.uint8)], 0
    for rows, strings in parts:
        start[rows], length[rows] = offsets(strings.length) + used, strings.length
        pieces.append(strings.flat())
        used += len(pieces[-1])
    return Ragged(np.concatenate(pieces), start, length)


def decimal(numbers: Ints, width: int = 1) -> Ragged:
    """Natural numbers as text, padded with zeros to `width`."""
    most = max(len(str(numbers.max(initial=0))), width)
    digits = np.empty((len(numbers), most), np.uint8)
    length = np.full(len(numbers), width)
    for place in range(most):
        if place >= width:
            length += numbers > 0
        numbers, digits[:, -1 - place] = np.divmod(numbers, 10)
    return Ragged(digits.ravel() + ord("0"), np.arange(1, len(length) + 1) * most - length, length)


def overlay(base: Ragged, rows: Ints, strings: Ragged) -> Ragged:
    """`base` with other strings in some rows."""
    start, length = base.start.copy(), base.length.copy()
    start[rows], length[rows] = strings.start + len(base.data), strings.length
    data = np.concatenate([base.data, strings.data]) if len(base.data) else strings.data
    return Ragged(data, start, length)
