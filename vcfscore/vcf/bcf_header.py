"""The header of a BCF, and the dictionaries by which its records name contigs and keys."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from vcfscore.errors import VcfscoreError
from vcfscore.vcf.header import Header

BCF_MAGIC = b"BCF\2\2"
_KEYED = ("FILTER", "INFO", "FORMAT")
_MOST_ENTRIES = 1 << 23
_IDX = re.compile(rb",IDX=\d+(?=>\s*$)")


@dataclass(frozen=True)
class Dictionaries:
    contigs: tuple[str, ...]  # by number; empty for a number that is not in use
    keys: Mapping[str, int]

    @classmethod
    def of(cls, header: Header, name: str) -> Self:
        """A definition's number is its IDX, or else the next free one."""
        contigs: dict[str, int] = {}
        keys = {"PASS": 0}
        free = {True: 0, False: 1}
        for definition in header.definitions:
            if (is_contig := definition.kind == "contig") or definition.kind in _KEYED:
                stated = definition.attributes.get("IDX", str(free[is_contig]))
                if not re.fullmatch("[0-9]{1,9}", stated) or int(stated) > _MOST_ENTRIES:
                    raise VcfscoreError(f"{name}: header line {definition.line + 1}: bad IDX")
                number = (contigs if is_contig else keys).setdefault(definition.id, int(stated))
                free[is_contig] = max(free[is_contig], number + 1)
        names = [""] * free[True]
        for contig, number in contigs.items():
            names[number] = contig
        return cls(tuple(names), keys)

    def extended(self, names: list[str]) -> Self:
        new = [name for name in names if name not in self.keys]
        added = {name: number for number, name in enumerate(new, max(self.keys.values()) + 1)}
        return replace(self, keys={**self.keys, **added})

    def encode(self, header: Header) -> bytes:
        """The start of a BCF. Each key gets its IDX, since lines may have been taken out."""
        lines = list(header.lines)
        for definition in header.definitions:
            if definition.kind in _KEYED and "IDX" not in definition.attributes:
                attributes, _, end = lines[definition.line].rpartition(b">")
                lines[definition.line] = b"%b,IDX=%d>%b" % (
                    attributes,
                    self.keys[definition.id],
                    end,
                )
        text = b"".join(lines) + b"\0"
        return BCF_MAGIC + len(text).to_bytes(4, "little") + text


def as_text(header: Header) -> Header:
    """A BCF's header without the numbers that only its binary records need."""
    return Header(tuple(_IDX.sub(b"", line) for line in header.lines))


def header_size(bcf: bytes | bytearray) -> int:
    return len(BCF_MAGIC) + 4 + int.from_bytes(bcf[len(BCF_MAGIC) : len(BCF_MAGIC) + 4], "little")
