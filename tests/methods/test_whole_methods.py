"""Each published method from images to a model in use, with real coordinators and workers."""

import pytest

from paretoscope.engine.errors import UserError
from paretoscope.engine.results import watching
from paretoscope.engine.results.anatomy import genes_of, parts_of
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.comparing import compare
from paretoscope.engine.results.handover.predicting import predict
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.reading import read_curve, read_model, read_run, read_runs
from paretoscope.engine.results.reconstructions import reconstructions
from paretoscope.engine.results.scores.evaluating import evaluate
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.search import derived, runs
from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.planning.workload import longer_recipe
from paretoscope.engine.search.retraining import train_longer
from paretoscope.engine.spaces.published.cell_graph import derived as derived_cell

from drawing import draw_shades
from driving import document_here, paretoscope, until

pytestmark = pytest.mark.usefixtures("published")
RUNS = {method: number for number, method in enumerate(PUBLISHED, 1)}


@pytest.mark.parametrize("method", PUBLISHED)
def test_it_ends_in_models_that_can_be_picked_inspected_and_used(method, tmp_path):
    run = read_run(RUNS[method])
    assert (run.row.status, run.row.message) == ("finished", "")
    assert run.own_pick.generation == run.last_generation
    model = pick(run, "accuracy").model
    inspector, metric = Inspector(model), run.settings.metric

    assert held_out(model).scores[metric] == model.metrics[metric]
    assert inspector.feature_maps(inspector.images[0])[0].maps
    assert sum(part.flops for part in parts_of(model)) == model.flops
    assert all(len(values) == len(run.models) for values in genes_of(run.models).values())
    if run.info.task == "classify":
        assert inspector.evidence(inspector.images[0], 1).shape == (16, 16, 3)
    assert read_curve(model.id)[-1].steps == model.steps
    assert evaluate(model).metrics[metric] > (0.3 if method == "adamo" else 0.75)
    assert predict(model, [draw_shades(tmp_path / "new", count=2)], tmp_path / "out").images == 4


def test_the_cell_that_is_stacked_is_the_one_that_the_probabilities_give():
    run = read_run(RUNS["single-path"])
    cell = [list(edge) for edge in derived_cell(watching.cell_search(run)[-1].probabilities)]
    assert all(model.design["edges"] == cell for model in run.models)
    assert run.own_pick.metrics["late_error"] == min(m.metrics["late_error"] for m in run.models)
    with pytest.raises(UserError, match="no model"):
        read_model(run.trials[0].id)


def test_reconstructions_are_shown_in_the_images_own_values():
    run = read_run(RUNS["tvcae"])
    pairs = reconstructions(watching.autoencoders(run)[0], run.info.id)
    assert {(original.shape, rebuilt.shape) for original, rebuilt in pairs} == {((4, 4, 3),) * 2}
    assert {round(original.mean() / 10) for original, _ in pairs} == {7, 13}


def test_baselines_stand_beside_the_front_and_not_on_it():
    run = read_run(RUNS["channel-groups"])
    hand_set, mobile = run.baselines
    assert (hand_set.title, hand_set.model.design["first"]) == ("Hand-set split", [64, 16, 16])
    assert mobile.model.recipe == run.own_pick.recipe == longer_recipe(run.models[0]).model_dump()
    assert mobile.model.steps == run.own_pick.steps
    assert {model.run_id for model in run.models} == {run.id}
    for names, cause in ((["u-net"], "no baseline 'u-net' to classify"), (["x"], "no baseline")):
        with pytest.raises(UserError, match=cause):
            derived.train_baselines(run.id, names)


def test_compared_runs_share_one_metric_and_one_box():
    result = compare([read_run(RUNS[name]) for name in ("ga-cnn", "single-path")])
    assert "searched for another score: 3" in result.caveats[0]
    for entry in result.entries:
        best = max(model.metrics["accuracy"] for model in entry.run.models)
        assert entry.front[0].objectives["error"] == 1 - best
        assert entry.covered[-1][1] < compare([entry.run]).entries[0].covered[-1][1] + 1e-9
    with pytest.raises(UserError, match="one data set"):
        compare([read_run(1), read_run(2)])


def test_a_candidate_is_trained_longer_with_its_own_genes():
    candidate = read_run(RUNS["adamo"]).models[0]
    run_id = train_longer(candidate.id, epochs=1)
    runs.wait(run_id)
    (longer,) = read_run(run_id).models
    assert read_run(run_id).row.status == "finished"
    assert (longer.design, longer.recipe["rate"]) == (candidate.design, candidate.design["rate"])
    assert "potential" in longer.objectives


def test_a_pause_in_the_first_stage_changes_nothing():
    unbroken = read_run(RUNS["tvcae"])
    run_id = runs.start(unbroken.info, unbroken.settings.model_copy(update={"workers": 1}))
    until(lambda: read_run(run_id).trials)
    runs.pause(run_id)
    runs.wait(run_id)
    assert read_run(run_id).row.status == "paused"
    runs.resume(run_id, workers=2)
    runs.wait(run_id)
    weights = [[model.weights() for model in run.front] for run in (unbroken, read_run(run_id))]
    assert weights[0] == weights[1]


def test_on_the_command_line_a_cell_is_carried_and_a_search_is_a_baseline(tmp_path):
    found = read_run(RUNS["single-path"]).own_pick
    other = draw_shades(tmp_path / "other", ("a", "b", "c"), 10, seed=1)
    brief = ("--method", "single-path", "--final-epochs", 1, "--side", 4)
    carried = document_here("search", other, *brief, "--cell", found.id)
    assert (carried["evaluated"], carried["stages"]) == (3, ["Stacking the cell"])
    assert carried["pick"]["design"]["edges"] == found.design["edges"]

    (fixed,) = document_here("baseline", RUNS["tvcae"], "fixed-autoencoder")["baselines"]
    assert (fixed["name"], fixed["design"]["layers"]) == ("fixed-autoencoder", [[32, 3, 0.001]])

    both = ("search", other, draw_shades(tmp_path / "more", ("a", "b", "c"), 10, seed=2))
    paper = paretoscope(*both, "--method", "ga-cnn", "--budget", "paper", "--estimate")
    assert paper.stdout.startswith("On this computer it will take about")
    assert len(read_runs()) == 8
    assert derived.expected_seconds(RUNS["tvcae"], minutes=2) == 3 * 120

    refused = paretoscope("search", other, "--space", "ga-cnn", "--strategy", "swarm")
    assert (refused.returncode, "tvcae alone" in refused.stderr) == (2, True)
