import copy
import dataclasses

import numpy as np
import pytest
import torch
from PIL import Image

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.info import UNLABELLED
from paretoscope.engine.training import classifying
from paretoscope.engine.training.devices import mixed_precision
from paretoscope.engine.training.muon import Muon, orthogonalised
from paretoscope.engine.training.recipe import Length, Recipe
from paretoscope.engine.training.segmenting import Segmenting
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.tasks import task_on
from paretoscope.engine.training.trainer import train
from paretoscope.engine.training.views import viewed
from paretoscope.engine.training.warping import warped

from drawing import draw_discs, draw_shades, info_of
from slicing import CLASSIFIER, DEVICES, SEGMENTER, in_slices


@pytest.mark.parametrize("device", DEVICES)
def test_it_learns(work, device):
    outcome = in_slices(dataclasses.replace(work, device=device, seconds=0.1, time_it=True))
    assert outcome.reached.steps == 120
    assert outcome.scores.metrics["f1"] > 0.88
    assert outcome.scores.latency > 0


@pytest.mark.parametrize("device", DEVICES[1:2])
def test_cuda_holds_the_data_and_mixes_precision(work, device):
    task = task_on(work.data_id, device)
    pixels, _ = task.batch(work.design, work.recipe, 0, 0)
    with mixed_precision(task.device):
        maps = torch.nn.Conv2d(1, 4, 3).to(device)(pixels)
    assert (task.images if work.design is CLASSIFIER else task.pair(0)[0]).is_cuda
    assert (maps.dtype == torch.bfloat16) == (torch.cuda.get_device_capability()[0] >= 8)


def test_the_weights_do_not_depend_on_where_slices_are_cut(work):
    work = dataclasses.replace(work, length=Length(steps=25))
    whole = train(work).content
    assert in_slices(dataclasses.replace(work, seconds=0)).content == whole
    assert train(dataclasses.replace(work, seed=1)).content != whole


def test_training_on_from_weights_keeps_what_they_learnt(work):
    brief = dataclasses.replace(work, length=Length(steps=3))
    further = train(dataclasses.replace(brief, start=train(work).content))
    assert further.reached.steps == 3
    assert further.scores.metrics["f1"] > train(brief).scores.metrics["f1"] + 0.2


def test_divergence_is_an_outcome(work):
    wild = work.recipe.model_copy(update={"rate": 1e30, "head_rate": 1e30})
    outcome = train(dataclasses.replace(work, recipe=wild))
    assert "diverged" in outcome.failure
    assert outcome.scores is None


def test_no_test_image_has_any_influence(work):
    work = dataclasses.replace(work, length=Length(steps=25), try_flips=True)
    before = train(work)
    data = task_on(work.data_id, "cpu").data
    pixels = np.memmap(data.folder / "pixels.bin", np.uint8, "r+")
    ends = np.cumsum(data.sizes.prod(axis=1))
    for i in data.indices("test"):
        pixels[ends[i] - data.sizes[i].prod() : ends[i]] = 255
    pixels.flush()
    assert data.image(data.indices("test")[0]).min() == 255

    after = train(work)

    assert (after.content, after.scores.metrics) == (before.content, before.scores.metrics)


def flips_found(source, design=CLASSIFIER):
    recipe = Recipe(batch=32, flips="none")
    work = Slice(import_data(source).info.id, design, recipe, Length(steps=150), try_flips=True)
    return train(work).scores.flips


def test_digits_are_not_flipped():
    assert flips_found("digits") == "none"


def test_images_without_an_up_are_flipped_and_turned(tmp_path):
    assert flips_found(str(draw_shades(tmp_path / "shades"))) == "all"
    assert flips_found(str(draw_discs(tmp_path / "discs")), SEGMENTER) == "all"


def test_images_with_an_up_but_no_left_are_only_mirrored(tmp_path):
    rng = np.random.default_rng(0)
    for name, sign in (("dawn", 1), ("dusk", -1)):
        (tmp_path / name).mkdir()
        for i in range(80):
            sky = 128 + sign * np.linspace(-50, 50, 12)[:, None] + rng.normal(0, 30, (12, 12))
            Image.fromarray(sky.clip(0, 255).astype(np.uint8)).save(
                tmp_path / name / f"{name}{i}.png"
            )
    assert flips_found(str(tmp_path)) == "mirror"


def test_the_eight_views_are_the_squares_symmetries():
    square = np.arange(4).reshape(2, 2)
    expected = {np.rot90(side, k).tobytes() for side in (square, square.T) for k in range(4)}
    assert {
        viewed(torch.tensor(square)[None], v)[0].numpy().tobytes() for v in range(8)
    } == expected


def test_crops_and_their_masks_stay_aligned(tmp_path):
    task = Segmenting(import_data(str(draw_discs(tmp_path))), torch.device("cpu"))
    for step in range(16):
        pixels, truth = task.batch(SEGMENTER, Recipe(batch=8, flips="all"), 0, step)
        assert pixels[:, 0][truth == 1].mean() > pixels[:, 0][truth == 0].mean() + 85


def test_unlabelled_pixels_add_nothing_to_the_loss(tmp_path):
    task = Segmenting(import_data(str(draw_discs(tmp_path))), torch.device("cpu"))
    truth = torch.tensor([[[0, 1, UNLABELLED]]], dtype=torch.uint8)
    logits = torch.zeros(1, 2, 1, 3, requires_grad=True)
    loss = task.loss(logits, truth, Recipe(batch=1, flips="none"))
    loss.backward()
    assert loss.item() == pytest.approx(np.log(2) + 1 - (2 * 0.5 + 1) / (1 + 1 + 1))
    assert logits.grad[0, 0, 0].ne(0).tolist() == [True, True, False]


def test_what_muon_does_not_train_follows_torchs_adamw():
    torch.manual_seed(0)
    ours = torch.nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)
    theirs, pixels = copy.deepcopy(ours), torch.rand(2, 3, 5, 5)
    muon = Muon(ours, Recipe(batch=2, head_rate=0.02))
    reference = torch.optim.AdamW(theirs.parameters(), 0.01, (0.9, 0.99), weight_decay=0)
    for _ in range(5):
        muon.step(ours(pixels).square().sum(), factor=0.5)
        reference.zero_grad()
        theirs(pixels).square().sum().backward()
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("shape", [(16, 72), (24, 8)])
def test_muon_brings_singular_values_near_one(shape):
    values = torch.linalg.svdvals(
        orthogonalised(torch.randn(shape, generator=torch.manual_seed(0)))
    )
    assert 0.6 < values.min() <= values.max() < 1.25


@pytest.mark.parametrize("kept", [0, 10**9])
def test_a_batch_that_comes_shrunken_gets_the_answers_of_a_whole_one(kept, monkeypatch):
    monkeypatch.setattr(classifying, "KEPT_VALUES", kept)
    task, recipe = task_on(import_data("digits").info.id, "cpu"), Recipe(batch=16, flips="all")
    design = CLASSIFIER.model_copy(update={"shrink": 2})
    (small, truth), (whole, same) = (task.batch(d, recipe, 0, 3) for d in (design, CLASSIFIER))
    intake = design.build(task.data.info)[0]
    assert (small.shape[2], truth.tolist()) == (whole.shape[2] // 2, same.tolist())
    torch.testing.assert_close(intake(small), intake(whole))


@pytest.mark.parametrize(
    ("images", "params", "steps", "warps"),
    [(12000, 16000, 20000, False), (600, 13000, 2000, True), (600, 13000, 200, False)],
)
def test_only_images_that_would_be_learnt_by_heart_are_warped(images, params, steps, warps):
    info = info_of().model_copy(update={"splits": {"train": images}})
    assert Recipe(batch=32).going_on(0, steps, params, info).warp == warps


def test_a_training_with_warps_ends_on_images_as_they_are(monkeypatch):
    work = Slice(
        import_data("digits").info.id, CLASSIFIER, Recipe(batch=8, warp=True), Length(steps=100)
    )
    task, warped_batches = task_on(work.data_id, "cpu", False, b"", None), []
    cut = task.batch

    def watched(*given):
        pixels, truth = cut(*given)
        warped_batches.append(not pixels.equal(pixels.round()))
        return pixels, truth

    monkeypatch.setattr(task, "batch", watched)
    train(work)
    assert warped_batches == [False, True] * 43 + [False] * 14


def test_warping_keeps_a_disc_round_in_an_oblong_image():
    rows, columns = torch.meshgrid(torch.arange(40) - 19.5, torch.arange(80) - 39.5, indexing="ij")
    discs = 255 * (rows**2 + columns**2 < 36).float().expand(20, 1, -1, -1)
    info = info_of(size=(40, 80), channels=1)
    moved = warped(discs, Recipe(batch=20, flips="all"), info, np.random.default_rng(0))[:, 0] > 128
    heights, widths = (moved.any(axis).sum(1) for axis in (2, 1))
    assert (heights - widths).abs().max() <= 1
    assert 10 <= heights.min() < heights.max() <= 14
