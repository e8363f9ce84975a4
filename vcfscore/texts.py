"""Ragged byte strings as Python text, for the interfaces that write no VCF."""

from urllib.parse import unquote

import numpy as np

from vcfscore.arrays import offsets
from vcfscore.ragged import Ragged


def strings(values: Ragged) -> list[str]:
    """The values must hold no line feed, as no part of a VCF record does."""
    return _lines(values).split("\n")[:-1]


def unescaped(values: Ragged) -> list[str]:
    """From INFO text, with its percent-encoding undone."""
    text = _lines(values).replace("%3D", "=")  # of synonymous changes: nearly all that there is
    if "%" not in text:
        return text.split("\n")[:-1]
    joined = text.replace("\n", "\0").replace("%00", "")
    return unquote(joined, errors="surrogateescape").split("\0")[:-1]


def _lines(values: Ragged) -> str:
    room = values.length + 1
    lines = np.full(room.sum(), ord("\n"), np.uint8)
    values.put(lines, offsets(room))
    return lines.tobytes().decode(errors="surrogateescape")
