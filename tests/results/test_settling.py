"""Wishes, doubt, cross-validation, kept models and reports."""

import csv
import shlex

import numpy as np
import pytest

import paretoscope
from paretoscope.app.report.repeating import commands
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.splitting.folds import ALL_FOLDS, EVERY_IMAGE, Folded, drawn
from paretoscope.engine.errors import UserError
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.reading import kept_models, read_run
from paretoscope.engine.results.scores.assessing import validate
from paretoscope.engine.results.scores.doubting import doubt
from paretoscope.engine.results.scores.evaluating import evaluate, last_evaluation, looks
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.results.scores.wishes import Wish, set_threshold
from paretoscope.engine.search import retraining, runs

from drawing import draw_shades
from driving import document_here


def test_a_wish_sets_a_threshold_that_scores_then_use(searched):
    picked = pick(read_run(1), "cost", wish=Wish("8", 0.95))
    assert "sensitivity for 8 at" in picked.reason
    assert "95% takes about 59 cases" in picked.warnings[0]
    before = evaluate(picked.model)

    picked.adopt()

    assert last_evaluation(picked.model) is None
    assert validate(picked.model).metrics["sensitivity"] >= 0.95
    after = evaluate(picked.model)
    assert np.sum(after.confusion, 0)[8] > np.sum(before.confusion, 0)[8]
    assert after.metrics["specificity"] == after.per_class[8].rates["specificity"].value
    set_threshold(picked.model, None)
    assert evaluate(picked.model).metrics == before.metrics


def test_a_far_worse_model_is_told_from_the_best(searched):
    run = read_run(1)
    doubted = doubt(run.front)
    assert doubted.best == run.front[0]
    assert run.front[-1] not in doubted.level
    assert pick(run, "enough").model == doubted.cheapest
    assert looks(doubted.best) == 0


def test_folds_keep_groups_whole_and_test_images_out(tmp_path):
    options = DataOptions(group_pattern=r"(\dx\d)")
    data = import_data(str(draw_shades(tmp_path, count=60)), options)
    folds, test = drawn(data, 4, 0), data.indices("test")
    assert all(len(set(folds[data.groups == group])) == 1 for group in set(data.groups))
    assert np.array_equal(np.flatnonzero(folds < 0), test)
    for held in range(4):
        train, val = map(Folded(data, folds.tobytes(), held).indices, ("train", "val"))
        assert sorted([*train, *val, *test]) == list(range(120))
    sizes = [
        len(Folded(data, folds.tobytes(), n).indices("train")) for n in (ALL_FOLDS, EVERY_IMAGE)
    ]
    assert sizes == [120 - len(test), 120]


@pytest.mark.parametrize("run_id", [1, 2])
def test_cross_validation_pools_its_folds_and_a_final_fit_has_no_test_score(
    searched, run_id, tmp_path
):
    parent = read_run(run_id).front[0]
    new = retraining.cross_validate(parent.id, folds=2, final=True, epochs=8 if run_id == 1 else 30)
    runs.wait(new)
    run, data = read_run(new), DataSet.open(parent.info.id)
    assert (run.row.status, run.row.message) == ("finished", "")
    fit, final = run.models

    assert list(held_out(fit).images) == sorted([*data.indices("train"), *data.indices("val")])
    folds = [trial.metrics["accuracy"] for trial in run.trials[:2]]
    assert min(folds) - 0.01 <= fit.metrics["accuracy"] <= max(folds) + 0.01
    assert final.metrics == fit.metrics
    assert len({fit.weights(), final.weights(), parent.weights()}) == 3
    assert evaluate(fit).metrics["accuracy"] > 0.8
    assert Inspector(final).feature_maps(int(data.indices("train")[0]))[0].maps
    with pytest.raises(UserError, match="no test score of its own"):
        evaluate(final)
    with pytest.raises(UserError, match="could not be scored fairly"):
        retraining.train_longer(fit.id)
    page = paretoscope.report(final, tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("no test score of its own" in page, looks(final)) == (True, 1)


def test_a_kept_model_guards_its_run(searched):
    model = read_run(1).front[-1]
    dossiers.keep(model.id, " for the\nward ")
    assert [each.title for each in kept_models()] == [f"Model {model.id} (for the ward)"]
    with pytest.raises(UserError, match="--release"):
        runs.delete(1)
    dossiers.keep(model.id, kept=False)
    runs.delete(1)
    assert kept_models() == []


def test_a_report_holds_no_image_or_file_name_unless_asked(searched, tmp_path):
    model = read_run(2).front[0]
    dossiers.keep(model.id, "</script><b>x")
    source, pages = model.info.sources[0], {}
    for asked in (False, True):
        file = paretoscope.report(model, tmp_path / f"{asked}.html", with_images=asked)
        pages[asked] = page = file.read_text(encoding="utf-8")
        for private in (source, "disc1", '<img src="data:'):
            assert (private in page) == asked
        assert "</script><b>" not in page
        assert "not a medical device" in page
    assert looks(model) == 1
    with pytest.raises(UserError, match="--overwrite"):
        paretoscope.report(model, tmp_path / "True.html")


def test_a_reports_command_repeats_the_search_and_the_front_is_a_table(searched, tmp_path):
    (command,) = commands(run := read_run(1), private=False)
    again = document_here(*shlex.split(command)[1:])
    assert [m["objectives"] for m in again["front"]] == [
        m.document()["objectives"] for m in run.front
    ]

    document_here("front", 1, "--csv", tmp_path / "front.csv")
    rows = csv.DictReader((tmp_path / "front.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(int(r["model"]), int(r["flops"])) for r in rows] == [
        (m.id, m.flops) for m in run.front
    ]


def test_the_python_interface(tmp_path):
    folder = draw_shades(tmp_path / "shades", ("0", "1"))
    run = paretoscope.search(folder, generations=1, population=2, steps=30, limits={"flops": "1M"})
    with pytest.warns(UserWarning, match="too few to support"):
        picked = paretoscope.pick(run, "accuracy", find=("1", 0.95))
    table = paretoscope.predict(picked, folder)
    assert (table.label == table.file.str[0]).all()
    assert paretoscope.evaluate(picked).metrics["sensitivity"] == 1
    assert paretoscope.export(picked.model.id, tmp_path / "bundle").name == "model.onnx"
    with pytest.raises(paretoscope.UserError, match="minuets"):
        paretoscope.search(folder, minuets=1)
