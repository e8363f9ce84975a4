"""Building short texts for many records at once, and putting them into a chunk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcfscore.arrays import Bools, Ints, Rows, offsets
from vcfscore.ragged import Ragged
from vcfscore.vcf import bgzf, scan
from vcfscore.vcf.bgzf import Block, Buffer, Part

_STRIDE = 32
_LONG = 8 * _STRIDE


@dataclass(frozen=True)
class Splices:
    """Each `text` takes the place of the bytes from `start` to `end`. Sorted and disjoint."""

    start: Ints
    end: Ints
    text: Ragged

    def __getitem__(self, rows: Rows) -> "Splices":
        return Splices(self.start[rows], self.end[rows], self.text[rows])

    def keeping(self, start: Ints, stop: Ints, size: int) -> "Splices":
        """These splices within the given stretches, and all else cut from `size` bytes."""
        # A splice may start at `size`, after a last line with no line end.
        place = np.minimum(self.start, size - 1)
        inside = place < np.append(0, stop)[np.searchsorted(start, place, "right")]
        kept, left, right = self[inside], np.append(0, stop), np.append(start, size)
        left, right = left[right > left], right[right > left]
        at = np.searchsorted(kept.start, left)
        text = Ragged(
            kept.text.data, np.insert(kept.text.start, at, 0), np.insert(kept.text.length, at, 0)
        )
        return Splices(np.insert(kept.start, at, left), np.insert(kept.end, at, right), text)

    def applied(self, content: Buffer, start: int = 0, stop: int | None = None) -> list[Buffer]:
        """The edited content in pieces; of a part of it, if the splices lie in that part."""
        old = np.frombuffer(content, np.uint8)[start:stop]
        left, right = np.append(0, self.end - start), np.append(self.start - start, len(old))
        pieces: list[Buffer] = [b""] * (2 * len(left) - 1)
        pieces[::2], pieces[1::2] = (
            scan.views(Ragged(old, left, right - left)),
            scan.views(self.text),
        )
        return pieces

    def compressed(self, content: Buffer, origin: Sequence[Part], level: int) -> list[Buffer]:
        """The edited content as BGZF. Untouched blocks among `origin` go out as they came in."""
        sizes = np.array([len(part) for part in origin], np.int64)
        stops = np.cumsum(sizes)
        before = np.searchsorted(self.end, stops - sizes)
        untouched = before == np.searchsorted(self.start, stops, "right")
        pieces: list[Buffer] = []
        done = spliced = 0
        for number in np.flatnonzero(untouched).tolist():
            block = origin[number]
            if isinstance(block, Block) and 2 * len(block.packed) < block.size:
                if (start := int(stops[number]) - block.size) > done:
                    edited = self[spliced : before[number]].applied(content, done, start)
                    pieces += bgzf.compress(b"".join(edited), level)
                pieces.append(block.packed)
                done, spliced = start + block.size, before[number]
        return pieces + bgzf.compress(b"".join(self[spliced:].applied(content, done)), level)


def constant(text: bytes, rows: Bools | int) -> Ragged:
    """The same text in so many rows, or only in those that are True."""
    present = np.ones(rows, bool) if isinstance(rows, int) else rows
    return Ragged(np.frombuffer(text, np.uint8), np.zeros(len(present), int), present * len(text))


def spread(strings: Ragged, rows: Ints, wider: Ints) -> Ragged:
    """The strings of `rows` as those of the sorted rows `wider`, with the others empty."""
    start, length = np.zeros((2, len(wider)), np.int64)
    among = np.searchsorted(wider, rows)
    start[among], length[among] = strings.start, strings.length
    return Ragged(strings.data, start, length)


def grouped(strings: Ragged, counts: Ints) -> Ragged:
    """Each run of so many strings as one string."""
    ends = np.append(0, np.cumsum(strings.length))[np.cumsum(counts)]
    return Ragged.packed(scan.flat(strings), np.diff(ends, prepend=0))


def lists(values: Ragged, counts: Ints) -> Ragged:
    """Each run of values joined by commas, with `.` for an empty one; empty if all of them are."""
    if len(values) == len(counts):
        return values
    first = offsets(counts)
    single = values[first]
    several = np.flatnonzero((counts > 1) & np.logical_or.reduceat(values.length > 0, first))
    run, number = scan.numbered(counts[several])
    items = values[first[several][run] + number]
    joined = glued([constant(b",", number > 0), constant(b".", items.length == 0), items])
    joined = grouped(joined, counts[several])
    single.start[several], single.length[several] = joined.start + len(values.data), joined.length
    return Ragged(np.append(values.data, joined.data), single.start, single.length)


def glued(parts: Sequence[Ragged]) -> Ragged:
    """`ragged.join` with gaps left between the rows, which makes it several times as fast.

    Bytes move 32 at a time. What spills past a part is overwritten by the next, or is in the gap.
    """
    length = np.sum([part.length for part in parts], axis=0)
    start = offsets(length + _STRIDE)
    data = np.empty(length.sum() + _STRIDE * (len(length) + 1), np.uint8)
    target, cursor = scan.windows(data, _STRIDE), start.copy()
    for part in parts:
        longest = int(part.length.max(initial=0))
        if longest > _LONG:
            long = np.flatnonzero(part.length > _LONG)
            for at, view in zip(cursor[long].tolist(), scan.views(part[long]), strict=True):
                data.data[at : at + len(view)] = view
        if longest:
            # Padded only if need be, since the part may lie in a whole chunk.
            padded = (part.start + part.length).max() + _STRIDE <= len(part.data)
            buffer = part.data if padded else np.append(part.data, data[:_STRIDE])
            source = scan.windows(buffer, _STRIDE)
            for done in range(0, min(longest, _LONG), _STRIDE):
                wanted = (part.length > done) & (part.length <= _LONG)
                rows: Rows = slice(None) if wanted.all() else np.flatnonzero(wanted)
                target[cursor[rows] + done] = source[part.start[rows] + done]
        cursor += part.length
    return Ragged(data, start, length)
