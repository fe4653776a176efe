"""What the published methods ask of the one trainer."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load

from paretoscope.engine.data.importing import import_data, import_together
from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.planning.workload import published_work
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.published.adamo import OPTIMISERS, AdamoSpace
from paretoscope.engine.spaces.published.autoencoder import Autoencoder
from paretoscope.engine.spaces.published.layer_list import LayerList
from paretoscope.engine.spaces.published.stacked import Stacked
from paretoscope.engine.spaces.published.supernet import Supernet
from paretoscope.engine.training import curves, inference
from paretoscope.engine.training.classifying import stratified
from paretoscope.engine.training.recipe import Length, Recipe
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.tasks import task_on
from paretoscope.engine.training.trainer import train

from drawing import draw_discs
from slicing import DEVICES, in_slices

ENCODER = ((20, 3, 1e-3),)
DESIGNS = {
    "ga-cnn": LayerList(shrink=1),
    "single-path": Supernet(shrink=2, groups=1, all_paths=False, noise=1),
    "tvcae": Autoencoder(shrink=1, layers=ENCODER),
}


def work_of(method, steps, design=None, **changes):
    recipe = PUBLISHED[method].search.training.recipe.model_copy(update=changes)
    data = import_data("digits").info.id
    return Slice(data, design or DESIGNS[method], recipe, Length(steps=steps))


def course(outcome):
    return [(point.steps, point.loss, point.score) for point in outcome.reached.curve]


def points(*scores):
    return [curves.Point(steps=0, seconds=0, score=score) for score in scores]


@pytest.mark.parametrize("method", DESIGNS)
def test_slices_change_nothing_of_dropout_noise_or_curves(method):
    work = work_of(method, 4, check_every=3, validation=20)
    whole, sliced = train(work), in_slices(replace(work, seconds=0))
    assert (sliced.content, course(sliced)) == (whole.content, course(whole))
    assert [point.steps for point in whole.reached.curve] == [3, 4]


@pytest.mark.parametrize("device", DEVICES[1:])
@pytest.mark.parametrize("method", DESIGNS)
def test_each_trains_on_a_gpu(method, device):
    outcome = in_slices(replace(work_of(method, 20), device=device, seconds=0.05))
    assert np.isfinite(outcome.scores.metrics["loss"])


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_every_optimiser_resumes_exactly_at_batch_one(optimiser, tmp_path):
    info = import_data(str(draw_discs(tmp_path, 10))).info
    design = AdamoSpace(info).design((0, OPTIMISERS.index(optimiser), 0.01, 0, 0, 3, 0, *[3] * 6))
    recipe = design.trained_by(PUBLISHED["adamo"].search.training.recipe)
    recipe = recipe.model_copy(update={"crop": 4, "check_every": 2})
    work = Slice(info.id, design, recipe, Length(steps=4), metric="f1")
    assert in_slices(replace(work, seconds=0)).content == train(work).content


def test_merged_sets_are_normalised_over_crops_of_several_images(tmp_path):
    sources = [str(draw_discs(tmp_path / name, 10, seed)) for seed, name in enumerate("ab")]
    shapes = []
    for info in (import_data(sources[0]).info, import_together(sources).info):
        settings = Settings(method="adamo").suited_to(info)
        design = AdamoSpace(info).design(next(AdamoSpace(info).rungs()))
        recipe, _ = published_work(settings, settings.stages[0], design, 1, info)
        recipe = recipe.model_copy(update={"crop": 24})
        shapes.append(task_on(info.id, "cpu").batch(design, recipe, 0, 0)[1].shape)
    assert shapes == [(1, 24, 24), (4, 12, 12)]


def test_the_weights_of_the_best_check_are_kept_and_give_the_score_shown():
    work = work_of("ga-cnn", 12, check_every=1, keep_best=True, rate=0.1, validation=100)
    outcome = in_slices(replace(work, seconds=0.05))
    scores = [point.score for point in outcome.reached.curve]
    task = task_on(work.data_id, "cpu", False, b"", None)
    network, chosen = work.design.build(task.data.info), task.part("val", work.recipe)
    network.load_state_dict(load(outcome.content))
    chances, truth = inference.classify(network, task.data.images, chosen), task.data.labels[chosen]

    assert scores[-1] < max(scores) == outcome.scores.metrics["accuracy"]
    assert (chances.argmax(1) == truth).mean() == max(scores)
    # Not scikit-learn's, which caps an image's loss at 16: at this rate, some are far past that.
    losses = -np.log(chances[np.arange(len(truth)), truth].astype(float) + 1e-30)
    assert outcome.scores.metrics["loss"] == pytest.approx(losses.mean(), rel=0.01)


def test_potential_and_the_late_score_follow_their_formulas():
    assert curves.potential(points(0.1, 0.2, 0.3, 0.4)) == 0
    assert curves.potential(points(0.1, 0.5, 0.5, 0.4, None)) == pytest.approx((5 - 2) / 5)
    assert curves.late_score(points(*range(120))) == np.mean(range(90, 120))


def test_the_schedules_are_torchs():
    def rates(kind, *arguments):
        optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)], 1)
        schedule = kind(optimiser, *arguments)
        for _ in range(100):
            yield schedule.get_last_lr()[0]
            optimiser.step()
            schedule.step()

    for changes, reference in (
        ({"schedule": "steps"}, rates(torch.optim.lr_scheduler.StepLR, 25)),
        (
            {"schedule": "cosine", "lowest": 0.1},
            rates(torch.optim.lr_scheduler.CosineAnnealingLR, 100, 0.1),
        ),
    ):
        ours = [Recipe(batch=1, **changes).factor(epoch / 100) for epoch in range(100)]
        assert ours == pytest.approx(list(reference))


def test_a_tenth_keeps_the_classes_proportions_and_loses_none():
    labels = np.repeat([0, 1, 2], [2000, 997, 3])
    tenth = stratified(np.arange(3000), labels, Recipe(batch=1, portion=0.1).images(3000))
    assert np.bincount(labels[tenth]).tolist() == pytest.approx([200, 100, 1], abs=1)
    assert (len(set(tenth)), 2 in labels[tenth]) == (300, True)


def test_alpha_learns_from_validation_images_and_the_weights_from_training_images():
    work = work_of("single-path", 1, validation=8)
    before = load(train(work).content)
    task = task_on(work.data_id, "cpu", False, b"", None)
    task.labels = task.labels.clone()
    task.labels[task.data.indices("val")] = 0

    after = load(train(work).content)

    assert [name for name in before if not before[name].equal(after[name])] == ["alpha"]


def test_an_autoencoder_learns_without_labels_and_hands_its_encoder_on():
    work = work_of("tvcae", 60)
    learnt = train(work)
    task_on(work.data_id, "cpu", True, b"", None).labels.mul_(0)
    assert train(work).content == learnt.content
    assert learnt.scores.metrics["loss"] < 0.4  # giving the mean for every pixel would score 1

    stacked = Stacked(shrink=1, stacks=2, dense=1, layers=ENCODER)
    frozen = work_of("tvcae", 1, stacked, reconstruct=False, rate=0)
    weights = load(train(replace(frozen, start=learnt.content)).content)
    assert weights["stacks.0.0.0.weight"].equal(load(learnt.content)["encoder.0.0.weight"])
