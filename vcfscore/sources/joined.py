"""All the sources of a run, as one look-up."""

from collections.abc import Collection, Mapping, Sequence

from vcfscore.alleles.normalise import Reference
from vcfscore.alleles.table import Edits
from vcfscore.arrays import Floats
from vcfscore.config import CopySpec, SourceSpec
from vcfscore.errors import UsageError
from vcfscore.info import InfoField
from vcfscore.ragged import Ragged


class Sources:
    def __init__(
        self,
        specs: Sequence[SourceSpec],
        copy: Sequence[CopySpec],
        assembly: str | None,
        reference: Reference | None,
    ) -> None:
        if specs:
            raise UsageError("this version reads no sources")
        self.feature_families: Mapping[str, str] = {}
        self.categorical: frozenset[str] = frozenset()
        self.copied_fields: tuple[InfoField, ...] = ()

    def features(self, edits: Edits, genes: Ragged, names: Collection[str]) -> dict[str, Floats]:
        return {}

    def copy(self, edits: Edits, genes: Ragged) -> list[Ragged]:
        return []

    def provenance(self) -> list[str]:
        return []

    def summary(self) -> list[str]:
        return []
