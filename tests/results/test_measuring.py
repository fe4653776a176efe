from math import pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from skimage.measure import label, regionprops

from paretoscope.engine.results.handover.measuring import measure


def test_shapes_of_known_size():
    rows, columns = np.ogrid[:200, :300]
    marked = (rows - 60) ** 2 + (columns - 70) ** 2 <= 40**2
    marked[120:140, 200:230] = marked[140:150, 230:240] = True  # these touch at a corner
    marked[190:, :15] = True

    whole, (disc, joined, cut) = measure(marked, 0.25, corner=(5, 0))

    assert disc.diameter_um == pytest.approx(20, rel=0.002)
    assert disc.area_um2 == pytest.approx(pi * 10**2, rel=0.002)
    assert joined[:1] + joined[4:] == (700, 200, 125, 40, 30, False)
    assert (cut.area_um2, cut.at_edge) == (150 / 16, True)
    assert whole.area_fraction == pytest.approx((pi * 1600 + 850) / 60_000, rel=0.002)
    assert (whole.objects, whole.edge_objects) == (3, 1)
    assert whole.mean_diameter_px == pytest.approx((80 + 2 * (700 / pi) ** 0.5) / 2, rel=0.002)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_objects_are_those_of_scikit_image(marked):
    whole, things = measure(marked, None)
    regions = regionprops(label(marked, connectivity=2))
    assert [thing.pixels for thing in things] == [region.area for region in regions]
    assert [thing.diameter_px for thing in things] == pytest.approx(
        [region.equivalent_diameter_area for region in regions], abs=1e-3
    )
    assert (whole.pixels, whole.area_um2) == (marked.sum(), None)
