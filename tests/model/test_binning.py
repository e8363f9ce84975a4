import numpy as np
import pytest

from vcfscore.model.binning import Binning

ODD = [0.0, -0.0, 1e-300, -1e-300, 1e-35, -1e-35, 1e300, -1e300, 0.5, 100.5]


@pytest.mark.parametrize("count", [0, 3, 126, 127, 128, 900])
@pytest.mark.parametrize("odd", [[], [-0.0], ODD])
def test_bins_are_those_of_searchsorted(count, odd):
    random = np.random.default_rng(count)
    usual = random.normal(size=count) * 10.0 ** random.integers(-3, 4, count)
    thresholds = np.unique([*usual, *odd, np.inf])
    near = random.choice([*thresholds, *ODD, -np.inf, np.nan, -np.nan], 4000)
    nudged = np.nextafter(near, random.choice([-np.inf, np.inf], 4000))
    values = np.concatenate([near, nudged, random.normal(size=4000) * 30])
    np.testing.assert_array_equal(Binning(thresholds)(values), thresholds.searchsorted(values))
