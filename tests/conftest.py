import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from driving import TOKEN, serving

# No test may reach the hub, or depend on what this machine has fetched from it.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(Path(__file__).with_name("no-hub"))}
os.environ["OMP_NUM_THREADS"] = "1"  # two test processes share the cores
gc.set_threshold(100_000)  # as the command does

pytest_plugins = ["finished"]

CHECKOUT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a home of finished searches go to one process, which makes it once."""
    for item in items:
        for shared_home in {"published", "searched"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(shared_home))


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Every test has a home of its own, and leaves no search running in it."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PARETOSCOPE_HOME", str(folder))
    yield folder
    if (folder / "locks").exists():
        from paretoscope.engine.results.reading import read_runs
        from paretoscope.engine.search import runs

        monkeypatch.setenv("PARETOSCOPE_HOME", str(folder))
        for run in read_runs():
            runs.stop(run.id)
            runs.wait(run.id)


@pytest.fixture(scope="session")
def shared():
    folder = CHECKOUT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def dashboard(own_home):
    """The address of a dashboard on the test's home."""
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = os.environ.get("PARETOSCOPE_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )
    if not path:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("no Chromium: install it, or set PARETOSCOPE_CHROMIUM to its path")
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def page(chromium, dashboard):
    """A tab on the dashboard. A script error, or a request for anything else, fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    context = chromium.new_context(viewport={"width": 1366, "height": 900}, base_url=dashboard)
    context.set_default_timeout(60_000)
    context.request.get(f"/?token={TOKEN}")
    tab, faults = context.new_page(), []
    own = (dashboard, "data:", "blob:")
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error.stack))
    yield tab
    tracebacks = tab.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert faults + tracebacks == []
