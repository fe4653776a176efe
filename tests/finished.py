"""Homes with finished searches, each made once and copied for every test."""

import shutil

import pytest

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.search import derived, runs
from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.settings import Settings

from drawing import draw_discs, draw_shades


@pytest.fixture(scope="session")
def _published_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARETOSCOPE_HOME", str(folder / "home"))
        shades, discs = draw_shades(folder / "shades"), draw_discs(folder / "discs")
        for method in PUBLISHED:
            info = import_data(str(discs if method == "adamo" else shades)).info
            side = {"adamo": None, "channel-groups": 16}.get(method, 4)
            brief = {"population": 2, "generations": 2, "epochs": 2, "final_epochs": 6}
            runs.wait(runs.start(info, Settings(method=method, side=side, **brief)))
        runs.wait(*derived.train_baselines(2, ["hand-set", "mobilenet-v1"]))
    return folder / "home"


@pytest.fixture
def published(_published_home, own_home):
    """A copy of a home with a run of each published method, in order, and run 2's baselines."""
    shutil.copytree(_published_home, own_home, dirs_exist_ok=True)


@pytest.fixture(scope="session")
def _searched_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARETOSCOPE_HOME", str(folder / "home"))
        for source, steps in (("digits", 60), (str(draw_discs(folder / "discs")), 40)):
            quick = Settings(generations=2, population=3, steps=steps, limits={"flops": 3e6})
            runs.wait(runs.start(import_data(source).info, quick))
    return folder / "home"


@pytest.fixture
def searched(_searched_home, own_home):
    """A copy of a home with two finished runs: 1 classifies digits, 2 segments discs."""
    shutil.copytree(_searched_home, own_home, dirs_exist_ok=True)
