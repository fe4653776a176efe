import numpy as np
import pytest
import torch

from paretoscope.engine.spaces.design import Choices
from paretoscope.engine.spaces.published.layer_list import HEAD, Layer
from paretoscope.engine.spaces.published.layer_list_space import Genes, LayerListSpace

from drawing import info_of

INFO = info_of(size=(28, 28), channels=1)
SPACE = LayerListSpace(INFO)
WIDE, NARROW, POOL = Layer("convolution", 64), Layer("convolution", 32), Layer("max")


def genome(*listed, **tail):
    return Genes((*HEAD, *listed), **tail).genome


def outcomes(operator, *parents):
    rng = np.random.default_rng(0)
    return {operator(*parents, rng) for _ in range(300)}


def test_the_layer_mutations_are_the_papers():
    added = [(NARROW, WIDE, POOL), (WIDE, WIDE, POOL), (WIDE, POOL, WIDE)]
    pooled = [(POOL, WIDE, POOL), (WIDE, POOL, POOL)]
    removed = [(WIDE,), (POOL,)]
    halved, strided = (WIDE, NARROW, POOL), (WIDE, Layer("strided", 64))
    expected = {genome(*layers) for layers in (*added, *pooled, *removed, halved, strided)}
    assert outcomes(SPACE.mutate_layers, genome(WIDE, POOL)) == expected


def test_the_parameter_mutations_are_the_papers():
    start = Genes()
    others = NARROW._replace(maps=16), WIDE, NARROW._replace(valid=True)
    expected = {
        *(start.changed(place, layer).genome for place in (0, 1) for layer in others),
        start.changed(2, Layer("average")).genome,
        *(genome(units=units) for units in (64, 256)),
        *(genome(dropout=dropout) for dropout in (0.2, 0.4)),
    }
    assert outcomes(SPACE.mutate_parameters, start.genome) == expected


def test_a_crossover_swaps_any_slice_for_any_other():
    first, second = (WIDE, POOL), (NARROW,)
    expected = {
        genome(*first[:start], *given, *first[end:], units=64)
        for start in range(3)
        for end in range(start, 3)
        for given in ((), second)
    }
    assert outcomes(SPACE.cross, genome(*first, units=64), genome(*second)) == expected


def test_a_list_that_leaves_nothing_of_the_image_is_repaired():
    valid = WIDE._replace(valid=True)
    # 14 px after the head, then 12, 6, 3, 1.
    listed = (valid, POOL, POOL, valid, POOL, valid, Layer("strided", 8))
    assert SPACE.design(genome(*listed)) == SPACE.design(genome(valid, POOL, POOL, valid, WIDE))


def test_the_fitness_weighs_loss_against_added_parameters():
    features = 32 * 14 * 14
    start = (9 + 1) * 32 + (9 * 32 + 1) * 32 + 2 * features + (features + 1) * 128 + 129 * 3
    unfitness = 0.9 * 0.5 + 0.1 * (9 * 32 + 1) * 32 / start
    grown, shrunken = (SPACE.design(genome(layer)) for layer in (NARROW, POOL))

    expected = {"unfitness": unfitness, "fitness": 1 / unfitness}
    assert grown.measures({"loss": 0.5}, INFO) == pytest.approx(expected)
    assert shrunken.measures({"loss": 0.5}, INFO)["unfitness"] == 0.45


def test_skip_connections_are_an_option():
    skipping, space = genome(NARROW._replace(skip=True)), LayerListSpace(INFO, Choices(skips=True))
    layer, maps = space.design(skipping).build(INFO)[4], torch.rand(1, 32, 5, 5)
    for parameter in layer.parameters():
        torch.nn.init.zeros_(parameter)

    assert torch.equal(layer(maps), maps)
    assert skipping in outcomes(space.mutate_parameters, genome(NARROW))
    assert SPACE.design(skipping) == SPACE.design(genome(NARROW))
