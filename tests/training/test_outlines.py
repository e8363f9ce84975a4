import numpy as np

from vcfscore.features.neighbourhood import ANY_CAUSE
from vcfscore.features.sites import VariantType
from vcfscore.training.examples import Examples
from vcfscore.training.outlines import outlines_of

_OF_EACH_TYPE = 100


def outlines(with_af):
    """For types that each have this many variants with a frequency, and as many of each class."""
    kinds = np.repeat([VariantType[name] for name in with_af], _OF_EACH_TYPE).astype(np.uint8)
    row = np.arange(len(kinds))
    has_af = row % _OF_EACH_TYPE < np.repeat(list(with_af.values()), _OF_EACH_TYPE)
    values = np.column_stack([np.where(has_af, row / 1e6, np.nan), np.full(len(row), np.nan)])
    label, proxy, gene = row % 2 == 0, np.zeros(len(row), bool), row.astype(str)
    examples = Examples(("af", ANY_CAUSE), values, row, label, proxy, kinds, gene)
    return {x.name: x.types for x in outlines_of(examples, row % 5, {"af": "population"}, print)}


def test_unlike_types_do_not_share_their_first_stage():
    assert outlines({"inframe": 0, "stop_gained": 0, "frameshift": 0, "splice_site": 0}) == {
        "inframe": ("inframe",),
        "truncating": ("stop_gained", "frameshift"),
        "splice_site": ("splice_site",),
    }


def test_a_type_with_few_frequencies_learns_from_its_group_what_they_mean():
    found = outlines({"missense": 4, "frameshift": 60, "splice_site": 4})
    assert found["population"] == ("frameshift", "splice_site")
