import numpy as np
import pytest
import torch
from scipy.ndimage import uniform_filter

from paretoscope.engine.spaces.published.adamo import AdamoSpace, LocalContrast
from paretoscope.engine.spaces.published.baselines import NETWORKS, BaselineSpace
from paretoscope.engine.training.costs import costs
from paretoscope.engine.training.recipe import Recipe

from drawing import info_of

INFO = info_of("segment")
SPACE = AdamoSpace(INFO)


def test_kernels_past_the_depth_give_one_design():
    keys = [
        SPACE.design((0, 0, 1, 0, 0, 4, 0, 3, 3, 3, *rest)).key
        for rest in ((3, 1, 1), (3, 7, 5), (5, 1, 1))
    ]
    assert keys[0] == keys[1] != keys[2]


def test_the_genes_set_the_training():
    recipe = SPACE.design((0, 0, 0.1, 0, 0, 3, 0, *[3] * 6)).trained_by(Recipe(batch=3))
    assert recipe == Recipe(batch=3, optimiser="RMSprop", rate=0.1)


# For 32 maps to 64 through 3×3: Glorot's √(2 / (in + out)), He's √(2 / in), U(0, 1) and N(0, 1).
@pytest.mark.parametrize(
    ("gene", "deviation"), list(enumerate(np.sqrt([2 / 864, 2 / 864, 1 / 12, 2 / 288, 2 / 288, 1])))
)
def test_the_initialisation_gene_sets_the_weights(gene, deviation):
    torch.manual_seed(0)
    network = SPACE.design((0, 0, 1, gene, 0, 4, 0, *[3] * 6)).build(INFO)
    assert network.down[3][0][0].weight.std().item() == pytest.approx(deviation, rel=0.03)


def test_a_mutation_changes_one_gene_and_any_gene_can_change():
    rng = np.random.default_rng(0)
    genome = SPACE.sample(rng)
    changed = np.array([SPACE.mutate(genome, rng) for _ in range(200)]) != genome
    assert (changed.sum(1) == 1).all()
    assert changed.any(0).tolist() == [True] * 13


def test_a_crossover_has_any_number_of_points():
    rng = np.random.default_rng(0)
    children = np.array([SPACE.cross((0,) * 13, (1,) * 13, rng) for _ in range(200)])
    assert set(np.abs(np.diff(children)).sum(1)) == set(range(1, 13))


def test_the_filter_evens_out_local_contrast():
    image = np.random.default_rng(0).normal(3, 2, (40, 40))
    mean, square = uniform_filter(image, 15), uniform_filter(image**2, 15)
    expected = (image - mean) / np.sqrt(square - mean**2 + 0.01)
    filtered = LocalContrast()(torch.tensor(image)[None, None])[0, 0]
    np.testing.assert_allclose(filtered[7:-7, 7:-7], expected[7:-7, 7:-7])


def test_the_standard_unet_has_its_known_size():
    info = info_of("segment", counts=(1, 1))
    design = BaselineSpace(info).design((NETWORKS.index("u-net"),))
    assert costs(design, info).params == 31_037_698  # as milesial/Pytorch-UNet, for two classes
