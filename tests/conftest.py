from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PARETOSCOPE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    folder = CHECKOUT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder
