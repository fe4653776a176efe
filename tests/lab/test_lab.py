import json
from importlib.resources import files

import numpy as np
import pytest
from pymoo.indicators.hv import HV
from pymoo.indicators.igd import IGD
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

from paretoscope.app.commands.lab import commands
from paretoscope.app.figures import lab as figures
from paretoscope.engine.errors import UserError
from paretoscope.engine.lab import contest
from paretoscope.engine.lab.cube import Cube
from paretoscope.engine.lab.problems import PROBLEMS
from paretoscope.engine.lab.settings import LabSettings


def test_imop5_has_its_known_values():
    x = np.array([[1] * 5 + [0.5] * 5, [0.5] * 10, [0] * 10])
    expected = [(0.5, 0, 0), (0.399986, -0.000097, 0.100110), (1.65, 1.25, 1.35)]
    assert PROBLEMS["imop5"].evaluate(x) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(("name", "free"), [("dtlz1", 2), ("imop5", 5)])
def test_the_true_front_is_where_the_best_genomes_land(name, free):
    problem = PROBLEMS[name]
    x = np.full((500, problem.variables), 0.5)
    x[:, :free] = np.random.default_rng(0).random((500, free)) ** 3
    front = problem.front()
    assert front.sum(axis=1) == pytest.approx(0.5)
    assert np.linalg.norm(problem.evaluate(x)[:, None] - front, axis=2).min(axis=1).max() < 0.025


def test_imop5s_front_is_eight_discs():
    angles = np.arange(8) * np.pi / 4
    centres = 0.4 * np.column_stack([np.cos(angles), np.sin(angles)])
    distances = np.linalg.norm(PROBLEMS["imop5"].front()[:, None, :2] - centres, axis=2)
    assert distances.min(axis=1).max() == pytest.approx(0.1)
    assert len(set(np.bincount(distances.argmin(axis=1), minlength=8))) == 1


def test_the_measures_are_pymoos():
    front = PROBLEMS["dtlz1"].front()
    points, volume = front[::40] * 1.05, HV(ref_point=np.full(3, 0.55))
    expected = (IGD(front)(points), volume(points) / volume(front))
    assert contest.measures(points, front) == pytest.approx(expected)


def test_the_operators_spread_as_debs_formulas_say():
    cube, first, second = Cube(4000), (0.4,) * 4000, (0.6,) * 4000
    elder, younger = (
        np.array(cube.cross(*pair, np.random.default_rng(0)))
        for pair in ((first, second), (second, first))
    )
    assert elder + younger == pytest.approx(1)
    spread = (abs(elder - younger) / 0.2)[elder != 0.4]
    assert len(spread) == pytest.approx(2000, rel=0.05)
    assert np.mean(spread < 0.95) == pytest.approx(0.95**21 / 2, abs=0.02)
    rng = np.random.default_rng(0)
    steps = np.array([Cube(1).mutate((0.5,), rng) for _ in range(4000)]) - 0.5
    assert [np.mean(steps < -0.05), np.mean(steps > 0.05)] == pytest.approx(
        [0.95**21 / 2] * 2, abs=0.02
    )


def test_moead_and_nsga2_reach_the_true_front_with_equal_budgets():
    reports = []
    settings = LabSettings("dtlz1", ("5", "nsga2"), seeds=1, population=28, generations=200)
    result = contest.compare(settings, lambda *report: reports.append(report))
    assert all(standing.typical.igd < 0.1 for standing in result.standings)
    assert [standing.typical.thetas for standing in result.standings] == [[5] * 200, []]
    assert reports[-1] == ("NSGA-II, seed 0", 2 * 28 * 401 - 28, 2 * 28 * 401)


def test_fading_mutation_changes_moead_alone():
    always, fading = (
        contest.compare(LabSettings("imop5", ("5", "nsga2"), 1, 6, 4, fading)).standings
        for fading in (False, True)
    )
    assert always[0] != fading[0]
    assert always[1] == fading[1]


def test_the_command_prints_a_table_or_a_document():
    line = "IMOP5 --population 6 --generations 4 --theta mean --theta 2 --theta 2.0"
    document = json.loads(CliRunner().invoke(commands, f"{line} --json").stdout)
    assert document["evaluations"] == 6 + 4 * 12
    assert [each["contender"] for each in document["contenders"]] == ["mean", "2.0", "nsga2"]
    first = document["contenders"][0]
    low, middle, high = sorted(run["igd"] for run in first["runs"])
    assert first["igd"] == {"median": middle, "low": low, "high": high}
    assert f"{middle:.3f} ({low:.3f} to {high:.3f})" in CliRunner().invoke(commands, line).stdout


@pytest.mark.parametrize(
    ("line", "way_out"),
    [
        ("zdt1", "Choose from dtlz1, imop5"),
        ("dtlz1 --seeds 0", "Give 1 to 30"),
        ("dtlz1 --population 2", "Give 3 to 300"),
        ("dtlz1 --generations 2001", "Give 1 to 2,000"),
        ("dtlz1 --theta nan", "Give printed, mean or a number"),
        ("dtlz1 --theta high", "Give printed, mean or a number"),
        ("dtlz1 --seeds 30 --generations 2000", "Use fewer"),
    ],
)
def test_bad_input_is_refused_with_the_way_out(line, way_out):
    with pytest.raises(UserError, match=way_out):
        CliRunner().invoke(commands, line, catch_exceptions=False)


def test_the_charts_show_what_was_found_and_select_no_model():
    result = contest.compare(LabSettings("imop5", ("mean", "nsga2"), 2, 6, 4))
    standing = result.standings[0]
    charts = solid, seeds, theta = (
        figures.over_the_front(result, standing),
        figures.over_seeds(result, "igd"),
        figures.theta_by_generation(result),
    )
    assert solid["data"][1]["z"] == [point[2] for point in standing.typical.points]
    assert seeds["data"][0]["x"] == [outcome.igd for outcome in standing.outcomes]
    assert [trace["y"] for trace in theta["data"]] == [standing.typical.thetas]
    assert "customdata" not in json.dumps(charts, allow_nan=False)


def test_the_page_runs_the_chosen_contenders():
    page = AppTest.from_file(str(files("paretoscope.pages") / "lab.py"), default_timeout=60).run()
    assert "Run the contenders" in page.info[0].value
    page.number_input("lab_population").set_value(6)
    page.number_input("lab_generations").set_value(3)
    page.radio("lab_problem").set_value("imop5")
    page.button[0].click().run()
    assert "IMOP5" in page.success[0].value
    assert [each.value for each in page.subheader][-1] == "The penalty by generation"

    page.pills("lab_contenders").set_value(["nsga2"])
    page.button[0].click().run()
    assert "NSGA" in page.success[0].value
    assert len(page.subheader) == 1

    page.pills("lab_contenders").set_value([])
    page.button[0].click().run()
    assert "at least one contender" in page.error[0].value
    assert not page.exception
