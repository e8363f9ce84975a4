"""Text as INFO values."""

import numpy as np

from vcfscore.arrays import owners
from vcfscore.ragged import Ragged, byte_set

_NEEDS_ESCAPE = byte_set(bytes(range(33)) + b"%,;=\x7f")
_ESCAPES = Ragged.of(
    b"%%%02X" % byte if _NEEDS_ESCAPE[byte] else bytes([byte]) for byte in range(256)
)


def escaped(values: Ragged) -> Ragged:
    """With the bytes that INFO reserves percent-encoded, as in VCF 4.3."""
    data = values.flat()
    special = _NEEDS_ESCAPE.take(data)
    if not special.any():
        return values
    extra = np.bincount(owners(values.length)[special], minlength=len(values))
    return Ragged.packed(_ESCAPES[data.astype(np.int64)].flat(), values.length + 2 * extra)
