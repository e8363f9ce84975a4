"""INFO fields that vcfscore writes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InfoField:
    """A field with one value an ALT allele."""

    name: str
    type: str
    description: str
