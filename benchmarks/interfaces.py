"""Each feature's time through Python, the command line and the dashboard.

    python benchmarks/interfaces.py DATA IMAGES [DATA IMAGES ...]

DATA is searched briefly, and IMAGES (a folder) is predicted. Times are in seconds, and in units of
starting Python and importing torch, which is measured in the same run.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter

from playwright.sync_api import Page, sync_playwright

from paretoscope.app.report.writing import report
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.handover.exporting import export
from paretoscope.engine.results.handover.predicting import predict
from paretoscope.engine.results.reading import read_run
from paretoscope.engine.results.scores.evaluating import evaluate
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

COMMAND = (sys.executable, "-P", "-m", "paretoscope")
CHART = ".paretoscope-chart .legend"
SIGNS = {
    "Monitor": CHART,
    "Choose": CHART,
    "Inspect": "[role=tabpanel] :is(img, image)",
    "Export": "text=Download the model",
}


def timed(action: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        began = perf_counter()
        action()
        times.append(perf_counter() - began)
    return min(times)


def command(*arguments: object) -> None:
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


@contextmanager
def dashboard() -> Iterator[Page]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    ui = [*COMMAND, "ui", "--no-browser", "--port", str(port)]
    with subprocess.Popen(ui, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().split()[-1].decode()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page()
                page.goto(address)
                yield page
        finally:
            server.kill()


def visit(page: Page, link: str, sign: str) -> float:
    """From a click on Home to the sign that the page is drawn."""
    page.get_by_role("link", name="Home").click()
    page.get_by_text("Your runs").wait_for()
    began = perf_counter()
    page.get_by_role("link", name=link, exact=True).click()
    page.locator(sign).first.wait_for()
    return perf_counter() - began


def times_on(source: str, images: Path, out: Path) -> Iterator[tuple[str, str, float]]:
    run_id = runs.start(import_data(source).info, Settings(minutes=0.4))
    runs.wait(run_id)
    run = read_run(run_id)
    yield "first model", "engine", min(model.finished for model in run.models)
    model = run.front[0]
    features: dict[str, tuple[Callable[[], object], tuple[object, ...]]] = {
        "front": (lambda: read_run(run_id).front, (run_id,)),
        "pick": (lambda: pick(read_run(run_id)), (run_id,)),
        "evaluate": (partial(evaluate, model), (model.id,)),
        "predict": (
            partial(predict, model, [images], out, overwrite=True),
            (model.id, images, "--out", out, "--overwrite"),
        ),
        "export": (partial(export, model, out, True), (model.id, "--out", out, "--overwrite")),
        "report": (partial(report, run, model), (run_id, "--out", out / "r.html", "--overwrite")),
    }
    for name, (function, arguments) in features.items():
        yield name, "Python", timed(function, 2)
        yield name, "command line", timed(partial(command, name, *arguments), 2)
    with dashboard() as page:
        for link, sign in SIGNS.items():
            yield link, "dashboard, first visit", visit(page, link, sign)
            yield link, "dashboard, again", visit(page, link, sign)


def main(arguments: list[str]) -> None:
    unit = timed(partial(subprocess.run, [sys.executable, "-c", "import torch"], check=True))
    print(f"import torch: {unit:.2f} s; --help: {timed(partial(command, '--help')):.2f} s")
    for source, images in zip(arguments[::2], arguments[1::2], strict=True):
        print(source)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["PARETOSCOPE_HOME"] = str(Path(scratch, "home"))
            for feature, interface, seconds in times_on(source, Path(images), Path(scratch, "out")):
                print(f"  {feature:12}{interface:24}{seconds:7.2f} s{seconds / unit:7.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
