from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from paretoscope.db.tables import Trial
from paretoscope.engine import storage
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.fronts import front_of, hypervolume_curve, milestones_of
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import MOST_CHARTED, read_run
from paretoscope.engine.results.replaying import MOST_FRAMES, frames
from paretoscope.engine.search.settings import Settings

from drawing import info_of

few = st.integers(1, 5)


@given(rows=st.lists(st.tuples(few, few, few, few, few), min_size=1, max_size=40), limit=few)
def test_milestones_give_every_front_that_all_models_give(rows, limit):
    settings = Settings(objectives=("error", "flops"), limits={"params": limit})
    blank = Model.of(Trial(**dict.fromkeys(Trial.model_fields)), info_of(), settings)
    models = [
        replace(
            blank,
            id=i,
            generation=generation,
            finished=finished + i / 100,
            objectives={"error": error / 10, "flops": flops, "params": params},
        )
        for i, (error, flops, params, generation, finished) in enumerate(rows)
    ]
    half = len(models) // 2
    kept = milestones_of([*milestones_of(models[:half], settings), *models[half:]], settings)

    def front(among, last):
        found = front_of([each for each in among if each.generation <= last], settings)
        return [(each.objectives["error"], each.objectives["flops"]) for each in found]

    assert all(front(kept, last) == front(models, last) for last in range(1, 6))
    assert hypervolume_curve(kept, settings, models) == hypervolume_curve(models, settings, models)


def test_a_run_that_grows_is_read_on_and_drawn_in_part(searched):
    before = read_run(1)
    first, count = before.trials[0].model_dump(exclude={"id", "curve"}), len(before.trials)
    with storage.database(writes=True) as session:
        for number in range(count, 2000):
            objectives = first["objectives"] | {"error": 0 if number == 1999 else 1}
            new = {"number": number, "generation": number, "finished": 99, "objectives": objectives}
            session.add(Trial(**first | new))
    dossiers.keep(before.front[0].id, "mine")

    run = read_run(1)
    assert [model.number for model in run.models] == list(range(2000))
    assert run.front == front_of(run.models, run.settings)
    assert run.front[0].number == 1999
    assert {*before.front, *run.front} <= set(run.charted)
    assert len(run.charted) < MOST_CHARTED
    assert [model.name for model in run.models if model.kept] == ["mine"]
    replayed = frames(run)
    assert len(replayed) == MOST_FRAMES
    assert (replayed[-1].trained, replayed[-1].front) == (2000, run.front)
