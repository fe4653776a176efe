import csv

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import beta

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data, import_like, import_together
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.handover.novelty import Familiar
from paretoscope.engine.results.handover.outputs import csv_of
from paretoscope.engine.results.handover.predicting import predict
from paretoscope.engine.results.inspecting import FALSELY_MARKED, MISSED, Inspector, Segmentation
from paretoscope.engine.results.probing import grad_cam
from paretoscope.engine.results.reading import read_run
from paretoscope.engine.results.scores.evaluating import evaluate
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.spaces.compact import Compact

from drawing import disc, draw_discs, info_of

DIGITS, DISCS = 1, 2


def best(run_id):
    return read_run(run_id).front[0]


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


@pytest.mark.parametrize("run_id", [DIGITS, DISCS])
def test_every_points_stored_weights_give_its_score(searched, run_id):
    run = read_run(run_id)
    for model in run.front:
        again = held_out(model).scores[run.settings.metric]
        assert 1 - again == pytest.approx(model.objectives["error"], abs=1e-4)


def test_predictions_on_files_give_the_test_score(searched, tmp_path):
    model = best(DIGITS)
    data = DataSet.open(model.info.id)
    (tmp_path / "in").mkdir()
    for i in data.indices("test"):
        Image.fromarray(data.image(i)[..., 0]).save(tmp_path / "in" / f"{data.labels[i]}_{i}.png")

    rows = rows_of(predict(model, [tmp_path / "in"], tmp_path / "out").table)
    result = evaluate(model)

    right, count = sum(row["file"][0] == row["label"] for row in rows), len(rows)
    assert result.metrics["accuracy"] == right / count > 0.85
    assert all(0.1 <= float(row["confidence"]) <= 1 for row in rows)
    assert all(low <= result.metrics[n] <= high for n, (low, high) in result.intervals.items())
    assert result.intervals["accuracy"][0] == pytest.approx(
        beta.ppf(0.025, right, count - right + 1), abs=0.02
    )
    assert (result.looks, evaluate(read_run(DIGITS).front[-1]).looks) == (1, 2)


def test_another_set_is_scored_whole(searched, tmp_path):
    model = best(DISCS)
    result = evaluate(model, import_like(str(draw_discs(tmp_path, 7, seed=5)), model.info))
    assert result.images == 7
    assert evaluate(model, import_like(model.info.name, model.info)).looks == 1
    assert evaluate(model).looks == 2
    assert result.metrics["f1"] > 0.85


def test_merged_sets_are_scored_apart(searched, tmp_path):
    model = best(DISCS)
    parts = [str(draw_discs(tmp_path / name, 12, seed)) for seed, name in enumerate("ab", 7)]
    merged = import_like(import_together(parts).info.id, model.info)
    alone = [evaluate(model, import_like(import_data(p).info.id, model.info)) for p in parts]
    assert evaluate(model, merged).sources == {"a": alone[0].metrics, "b": alone[1].metrics}
    assert alone[0].sources == {}


def test_masks_have_their_images_size_and_the_users_values(searched, tmp_path):
    image, truth = disc(np.random.default_rng(1), 45, 1203)
    for name in ("slide.png", "slide.tif"):
        Image.fromarray(image).save(tmp_path / name)

    done = predict(best(DISCS), [tmp_path / "slide.png", tmp_path / "slide.tif"], tmp_path / "out")

    rows = rows_of(done.table)[1::2]
    assert len({row["mask"] for row in rows}) == done.images == 2
    mask = np.array(Image.open(tmp_path / "out" / "slide.png"))
    assert set(np.unique(mask)) == {0, 255}
    assert ((mask == 255) != truth).sum() < 0.3 * truth.sum()
    assert float(rows[0]["area_fraction"]) == pytest.approx((mask == 255).mean(), abs=1e-6)


def test_nothing_is_overwritten_unasked_and_inputs_never(searched, tmp_path):
    images, model = draw_discs(tmp_path, 3) / "images", best(DISCS)
    before = {path: path.read_bytes() for path in images.iterdir()}
    predict(model, [images], tmp_path / "out")
    with pytest.raises(UserError, match="--overwrite"):
        predict(model, [images], tmp_path / "out")
    assert predict(model, [images], tmp_path / "out", overwrite=True).images == 3
    for inputs in ([images], list(before)):
        with pytest.raises(UserError, match="among the inputs"):
            predict(model, inputs, images, overwrite=True)
    assert {path: path.read_bytes() for path in images.iterdir()} == before


def test_a_broken_image_is_named_and_leaves_no_half_result(searched, tmp_path):
    images = draw_discs(tmp_path, 3) / "images"
    (images / "z.png").write_bytes(b"")
    with pytest.raises(UserError, match=r"z\.png"):
        predict(best(DISCS), [images], tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []

    done = predict(best(DISCS), [images], tmp_path / "out", pixel_size=0.5, skip_unreadable=True)
    assert (done.images, len(done.skipped)) == (3, 1)
    assert all(float(row["area_um2"]) == int(row["pixels"]) / 4 for row in rows_of(done.table))


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@x", "+ve", "-1", "细胞, é", 0.5]
    (tmp_path / "t.csv").write_bytes(csv_of(["cell"], [[cell] for cell in cells]))
    read = [row["cell"] for row in rows_of(tmp_path / "t.csv")]
    assert read == ["'=1+1", "'@x", "'+ve", "-1", "细胞, é", "0.5"]


def test_blue_is_missed_and_red_is_falsely_marked():
    truth, predicted = np.array([[[1, 0, 1, 0, 255]], [[0, 1, 1, 0, 1]]], np.uint8)
    picture = Segmentation(np.zeros((1, 5, 3), np.uint8), truth, predicted, False, truth).errors(1)
    assert list(map(tuple, picture[0])) == [MISSED, FALSELY_MARKED, (127,) * 3, (0,) * 3, (0,) * 3]
    assert (np.argmax(MISSED), np.argmax(FALSELY_MARKED)) == (2, 0)


def test_feature_maps_follow_the_design(searched):
    inspector = Inspector(best(DIGITS))
    layers = inspector.feature_maps(inspector.images[0])
    assert len(layers) == 1 + sum(inspector.model.design["depths"])
    assert len(layers[0].maps) == min(32, inspector.model.design["widths"][0])
    assert sorted(inspector.data.labels[inspector.sample(10)]) == list(range(10))
    assert len(inspector.feature_maps(inspector.images[0], every=True)) >= 3 * len(layers)


def test_mistakes_are_the_wrong_answers_most_confident_first(searched):
    model = read_run(DIGITS).front[-1]
    wrong = Inspector(model).mistakes()
    assert len(wrong) == round((1 - model.metrics["accuracy"]) * model.info.splits["val"]) > 1
    assert wrong[0].confidence == max(each.confidence for each in wrong)


def test_grad_cam_falls_on_what_decides():
    info = info_of(size=(16, 16), channels=1, counts=(1, 1))
    design = Compact(shrink=1, patch=1, widths=(1,), depths=(0,))
    network = design.build(info).eval()
    with torch.no_grad():
        network[1][0].weight.fill_(1)
        network[-1].weight[1] = 1  # the brighter, the more of class 1
    image = np.zeros((16, 16, 1), np.uint8)
    image[2:5, 9:12] = 255
    assert np.array_equal(grad_cam(network, design, image, 1), image[..., 0] / 255)
    assert not grad_cam(network, design, image, 0).any()


def test_objects_are_placed_and_sized_in_the_files_own_pixels(searched, tmp_path):
    image = np.random.default_rng(0).normal(70, 20, (48, 48)).clip(0, 255).astype(np.uint8)
    rows, columns = np.ogrid[:48, :48]
    image[(rows - 20) ** 2 + (columns - 28) ** 2 < 81] += 110
    Image.fromarray(image).save(tmp_path / "a.png")
    done = predict(best(DISCS), [tmp_path / "a.png"], tmp_path / "out", pixel_size=0.5)
    discs = [row for row in rows_of(tmp_path / "out/objects.csv") if row["at_edge"] == "False"]
    found = max(discs, key=lambda row: int(row["pixels"]))
    assert float(found["diameter_um"]) == pytest.approx(9, abs=1)
    assert (int(found["top"]), int(found["left"])) == pytest.approx((12, 20), abs=2)
    assert Image.open(tmp_path / "out/overlays/a.jpg").size == (48, 48)
    assert done.unusual == []


def test_images_unlike_the_training_images_are_flagged(shared):
    data = import_data(str(shared / "blood_photos"), DataOptions(image_size=64))
    familiar, own = Familiar(data), data.images[data.indices("test")]
    others = sorted((shared / "skin").rglob("*.jpg"))[:40]
    skin = [np.array(Image.open(file).resize(data.info.size[::-1])) for file in others]
    assert np.mean(familiar.unusual(own)) < 0.03
    for odd in (skin, 255 - own, own[..., ::-1], 0 * own[:1]):
        assert np.mean(familiar.unusual(np.array(odd))) > 0.9
