from types import SimpleNamespace

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paretoscope.db.tables import Trial
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.fronts import front_of, hypervolume_curve
from paretoscope.engine.results.model import Model
from paretoscope.engine.search.settings import Settings

from drawing import info_of


def run_of(*rows, **given):
    """A model for each (error, flops, params), with ids from 0."""
    settings = Settings(**{"objectives": ("error", "flops")} | given).suited_to(info_of())
    models = []
    for i, row in enumerate(rows):
        objectives = dict(zip(("error", "flops", "params"), row, strict=True))
        known = {"id": i, "finished": i, "flops": row[1], "params": row[2]}
        trial = Trial(**dict.fromkeys(Trial.model_fields) | known | {"objectives": objectives})
        models.append(Model.of(trial, info_of(), settings))
    return SimpleNamespace(id=1, active=False, models=models, settings=settings)


# Scaled to the front's range, with log FLOPs: (0, 1), (0.1, 0.75), (0.3, 0.25), (1, 0).
RUN = run_of((0.1, 1e8, 900), (0.15, 1e7, 800), (0.25, 1e5, 700), (0.6, 1e4, 600), (0.7, 1e6, 5))


@pytest.mark.parametrize(
    ("wish", "model"),
    [
        ({"prefer": "accuracy"}, 0),
        ({"prefer": "cost"}, 3),
        ({}, 2),
        ({"weights": {"error": 4}}, 1),
        ({"weights": {"error": 0}}, 3),
        ({"prefer": "accuracy", "limits": {"flops": 1e7}}, 1),
        ({"prefer": "cost", "limits": {"error": 0.25}}, 2),
        ({"limits": {"params": 10}}, 4),  # off the front, and the only one that is allowed
    ],
)
def test_the_pick(wish, model):
    picked = pick(RUN, **wish)
    assert picked.model.id == model
    assert picked.reason.startswith(f"Model {model} ")


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"limits": {"flops": 100}}, "nearest is model 3"),
        ({"limits": {"missed": 0.1}}, "did not measure missed"),
        ({"prefer": "best"}, "no preference"),
        ({"weights": {"params": 1}}, "did not search for params"),
        ({"weights": {"error": 0, "flops": 0}}, "above 0"),
    ],
)
def test_a_wish_that_cannot_be_met_is_explained(wish, cause):
    with pytest.raises(UserError, match=cause):
        pick(RUN, **wish)


def test_a_model_exactly_at_a_limit_is_within_it():
    run = run_of((1 - 95 / 100, 1e4, 1))
    assert pick(run, limits={"error": 0.05}).model.id == 0


def test_a_searchs_limits_bound_its_front():
    run = run_of((0.1, 1e8, 1), (0.6, 1e4, 1), limits={"error": 0.5})
    assert [model.id for model in front_of(run.models, run.settings)] == [0]


grid = st.tuples(st.sampled_from((0, 0.1, 0.5)), *2 * [st.sampled_from((10, 100, 1000, 10_000))])


@given(st.lists(grid, min_size=1, max_size=25))
def test_the_front_and_its_hypervolume(rows):
    run = run_of(*rows, objectives=("error", "flops", "params"))
    front = [rows[model.id] for model in front_of(run.models, run.settings)]
    beaten = {b for b in rows for a in rows if a != b and np.less_equal(a, b).all()}
    assert front == sorted(set(rows) - beaten)

    shares = [share for _, share in hypervolume_curve(run.models, run.settings)]
    points = np.array([(error, np.log10(flops), np.log10(size)) for error, flops, size in rows])
    box = 1.1 * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    assert shares == sorted(shares)
    whole = moocore.hypervolume(points, ref=points.min(axis=0) + box) / box.prod()
    assert shares[-1] == pytest.approx(whole)
