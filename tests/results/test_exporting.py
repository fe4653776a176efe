"""Exported models, run by their own script in an environment without PyTorch or Paretoscope."""

import csv
import json
import shutil
import subprocess
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from paretoscope.db.tables import Run, Trial
from paretoscope.engine import storage
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.choosing import NoneFits, pick
from paretoscope.engine.results.handover import exporting
from paretoscope.engine.results.handover.graph import graph_of, runner
from paretoscope.engine.results.handover.predicting import predict
from paretoscope.engine.results.handover.timing import BUSY, footprints
from paretoscope.engine.results.reading import read_model, read_run
from paretoscope.engine.results.scores.wishes import Wish, meet, set_threshold
from paretoscope.engine.search.liveness import cores_lock
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.design import Choices
from paretoscope.engine.training.costs import costs
from paretoscope.engine.training.recipe import Length, recipe_for
from paretoscope.engine.training.slices import Slice

from drawing import info_of
from searchable import SEARCHABLE
from slicing import CLASSIFIER, in_slices

SPACES = {name: family for name, family in SEARCHABLE.items() if family.design.is_model}


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """With links to the three libraries that the card names, and nothing else."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    for library in map(distribution, ("onnxruntime", "numpy", "pillow")):
        for top in {file.parts[0] for file in library.files} - {".."}:
            Path(paths["purelib"], top).symlink_to(library.locate_file(top))
    python = (shutil.which("python", path=paths["scripts"]), "-I")
    assert subprocess.run([*python, "-c", "import torch"], capture_output=True, check=False).stderr
    return python


def scripted(python, model, folder, *arguments):
    exporting.export(model, folder)
    command = [*python, folder / "predict.py", *arguments]
    return list(csv.DictReader(subprocess.check_output(command, text=True).splitlines()))


def stored(design, info, steps=12):
    """A model as a search would have left it."""
    settings, recipe = Settings().suited_to(info), recipe_for(info, "none", "accuracy")
    recipe = recipe.model_copy(
        update={"batch": 4 if info.task == "segment" else 16, "validation": 8}
    )
    outcome = in_slices(Slice(info.id, design, recipe, Length(steps=steps)))
    figures = costs(design, info)._asdict()
    with storage.database(writes=True) as session:
        described = {"data": info.model_dump(mode="json"), "settings": settings.model_dump()}
        session.add(run := Run(created=0, data_id=info.id, status="finished", **described))
        session.flush()
        trial = Trial(
            run_id=run.id,
            number=0,
            generation=0,
            finished=0,
            design=design.model_dump(mode="json"),
            summary=design.summary(info),
            recipe=recipe.model_dump(),
            steps=steps,
            seconds=1,
            scoring=0,
            metrics=outcome.scores.metrics,
            objectives={"error": 0.5} | figures,
            **figures,
        )
        session.add(trial)
    storage.run_folder(run.id).mkdir()
    storage.weights_file(run.id, 0).write_bytes(outcome.content)
    return read_model(trial.id)


def small_design(family, info, rng, most):
    space = family.space(info, Choices(side=12 if family.task == "classify" else 90, skips=True))
    drawn = (space.design(space.mutate(space.sample(rng), rng)) for _ in range(most))
    return min(drawn, key=lambda design: costs(design, info).flops)


@pytest.mark.parametrize("family", SPACES.values(), ids=SPACES)
def test_every_spaces_export_gives_the_products_predictions(family, shared, bare_python, tmp_path):
    if family.task == "classify":
        data = import_data(str(shared / "blood_photos"), DataOptions(image_size=40))
        files = sorted((shared / "blood_photos").rglob("*.jpg"))[::25]
    else:
        data = import_data(str(shared / "steel"), DataOptions(crop="bottom=201,left=30%"))
        files = sorted((shared / "steel/images").iterdir())[:2]
    model = stored(small_design(family, data.info, np.random.default_rng(0), 4), data.info)

    theirs = scripted(bare_python, model, tmp_path / "bundle", *files, "--masks", tmp_path / "m")
    ours = predict(model, files, tmp_path / "out").rows

    if family.task == "classify":
        ours = {Path(row["file"]).name: row for row in ours}
        for row in theirs:
            own = ours.pop(Path(row["file"]).name)
            assert float(row["confidence"]) == pytest.approx(own["confidence"], abs=2e-4)
            assert row["label"] == own["label"]
        assert not ours
    else:
        fractions = [float(row[name]) for row in theirs for name in data.info.classes]
        assert fractions == pytest.approx([row["area_fraction"] for row in ours], abs=1e-4)
        mask = np.array(Image.open(tmp_path / "m" / theirs[0]["mask"]))
        own = np.array(Image.open(tmp_path / "out" / ours[0]["mask"]))
        assert (mask != own[: len(mask), -mask.shape[1] :]).mean() < 1e-4


@pytest.mark.parametrize("family", SPACES.values(), ids=SPACES)
def test_a_graph_takes_any_number_of_images_of_awkward_sizes(family):
    info = info_of(family.task, (23, 37))
    network = small_design(family, info, np.random.default_rng(1), 2).build(info)
    for weights in network.parameters():
        if not weights.any():
            torch.nn.init.normal_(weights, std=0.1)
    pixels = 255 * torch.rand(3, 3, 23, 37, generator=torch.manual_seed(0))
    expected = (network.eval()(pixels) / 2).softmax(1).detach()
    np.testing.assert_allclose(
        runner(graph_of(network, info, 2))(pixels.numpy()), expected, atol=1e-4
    )


def test_the_script_reads_turned_and_grey_files_and_uses_the_threshold(
    shared, bare_python, tmp_path
):
    options = DataOptions(label_column="dx", group_column="lesion_id", image_size=32)
    model = stored(CLASSIFIER, import_data(str(shared / "skin"), options).info, 30)
    set_threshold(model, meet(model, Wish("mel", 1)).threshold)
    (folder := tmp_path / "new").mkdir()
    for n, file in enumerate(sorted((shared / "skin").rglob("*.jpg"))[:16]):
        (exif := Image.Exif())[0x0112] = 1 + n % 8
        mode, suffix = (("RGB", "jpg"), ("L", "jpg"), ("RGBA", "png"), ("P", "png"))[n // 2 % 4]
        Image.open(file).convert(mode).save(folder / f"{n:02}.{suffix}", exif=exif)

    theirs = scripted(bare_python, model, tmp_path / "bundle", folder)
    ours = predict(model, [folder], tmp_path / "out").rows

    assert [row["label"] for row in theirs] == [row["label"] for row in ours]
    chances = [row["confidence"] for row in ours]
    assert [float(row["confidence"]) for row in theirs] == pytest.approx(chances, abs=2e-4)
    assert json.loads((tmp_path / "bundle/classes.json").read_bytes()) == list(model.info.classes)
    card = (tmp_path / "bundle/README.md").read_text(encoding="utf-8")
    assert "not a medical device" in card
    assert "It answers mel from" in card
    assert "ISIC_" not in card


def test_a_graph_that_differs_is_not_handed_over(searched, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "graph_of", lambda net, info, _: graph_of(net, info, 30))
    with pytest.raises(UserError, match="was not exported"):
        exporting.export(read_run(1).front[0], tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_limits_in_the_users_terms_hold_for_the_exported_file(searched, monkeypatch):
    run = read_run(1)
    size = len(exporting.bundle(run.front[0])["model.onnx"])
    with cores_lock():
        picked = pick(run, "accuracy", {"bytes": size - 1, "latency": 1000})
    assert (picked.model != run.front[0], BUSY in picked.warnings) == (True, True)
    assert len(exporting.bundle(picked.model)["model.onnx"]) == picked.model.objectives["bytes"]

    monkeypatch.setattr("psutil.cpu_percent", lambda _: 0)
    assert pick(run, "accuracy", {"bytes": size}).model == run.front[0]
    with cores_lock():
        assert footprints([picked.model])[picked.model].quiet
    with pytest.raises(NoneFits) as refusal:
        pick(run, limits={"bytes": 10})
    assert refusal.value.nearest.objectives["bytes"] <= picked.model.objectives["bytes"]
