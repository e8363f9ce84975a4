"""Ragged byte strings as Python text, for the interfaces that write no VCF."""

from urllib.parse import unquote

import numpy as np

from vcfscore.arrays import ranges
from vcfscore.ragged import Ragged


def strings(values: Ragged) -> list[str]:
    """The values must hold no line feed, as no part of a VCF record does."""
    lines = np.full(values.length.sum() + len(values), ord("\n"), np.uint8)
    room = values.length + 1
    lines[ranges(np.cumsum(room) - room, values.length)] = values.flat()
    return lines.tobytes().decode(errors="surrogateescape").split("\n")[:-1]


def unescaped(values: Ragged) -> list[str]:
    """From INFO text, with its percent-encoding undone."""
    texts = strings(values)
    if ord("%") not in values.flat():
        return texts
    joined = "\0".join(texts).replace("%00", "")
    return unquote(joined, errors="surrogateescape").split("\0")
