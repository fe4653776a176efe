"""The seconds of each feature through each interface, on a small and on a large data set."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

import paretoscope
from paretoscope.benchmarks.interfaces.browser import PAGES, tab_on, visit, wait_until_whole
from paretoscope.benchmarks.interfaces.timing import Bench, Row, command, timed
from paretoscope.engine.data.importing import import_data

INPUTS = {"cifar10_part": "cifar10_part/test", "superalloy": "superalloy/train"}
"""Each data set, with the images that are predicted."""
INTERFACES = ("Python", "command", "dashboard")

Times = dict[tuple[str, str], float]


def _pressed(page: Page, button: str, sign: str) -> float:
    page.get_by_role("button", name=button).click()
    return timed(
        partial(page.wait_for_function, f"document.body.textContent.includes({sign!r})"), 1
    )


def _importing(bench: Bench, data: str) -> Times:
    times: Times = {}
    ways: dict[str, Callable[[], object]]
    ways = {"Python": partial(import_data, data), "command": partial(command, "data", "add", data)}
    for interface, action in ways.items():
        bench.new_home()
        times["import", interface] = timed(action, 1)
    bench.new_home()
    with tab_on(path="data") as (page, _):
        page.get_by_role("textbox", name="Path of a folder").fill(data)
        times["import", "dashboard"] = _pressed(page, "Read the images", "Save and search on it")
    return times


def _clicking(bench: Bench, source: str, images: Path) -> Times:
    """First visits all: nothing has been loaded or worked out before."""
    bench.searched(source)
    times = {}
    with tab_on() as (page, _):
        wait_until_whole(page, *PAGES["Home"])
        times["front"], times["pick"] = visit(page, "Monitor"), visit(page, "Choose")
        times["inspect"] = visit(page, "Inspect")
        page.get_by_role("tab", name="Test score").click()
        times["evaluate"] = _pressed(page, "on the test images", "test images, with 95%")
        visit(page, "Predict")
        page.get_by_role("textbox", name="Path of an image").fill(str(images))
        times["predict"] = _pressed(page, "Run the model", "It has run on")
        times["export"] = visit(page, "Export")
        times["report"] = _pressed(page, "Make the report", "Download the report")
    return {(feature, "dashboard"): seconds for feature, seconds in times.items()}


def _using(bench: Bench, source: str, images: Path) -> Times:
    run, out = bench.searched(source), bench.folder()
    model, report, again = paretoscope.pick(run).model.id, out / "report.html", "--overwrite"
    ways: dict[str, tuple[Callable[[], object], tuple[object, ...]]] = {
        "front": (lambda: paretoscope.run(run.id).front, (run.id,)),
        "pick": (partial(paretoscope.pick, run.id), (run.id,)),
        "evaluate": (partial(paretoscope.evaluate, model), (model,)),
        "predict": (
            partial(paretoscope.predict, model, images, out, overwrite=True),
            (model, images, "--out", out, again),
        ),
        "export": (
            partial(paretoscope.export, model, out, overwrite=True),
            (model, "--out", out, again),
        ),
        "report": (
            partial(paretoscope.report, model, report, overwrite=True),
            (run.id, "--out", report, again),
        ),
    }
    times: Times = {}
    for feature, (function, arguments) in ways.items():
        function()  # what a notebook loads once is not timed
        times[feature, "Python"] = timed(function, 1)
        times[feature, "command"] = timed(partial(command, feature, *arguments), 1)
    times["inspect", "command"] = timed(partial(command, "inspect", model), 1)
    return times


def table(bench: Bench) -> Iterator[Row]:
    columns = [
        _importing(bench, bench.data(source))
        | _clicking(bench, source, bench.public / images)
        | _using(bench, source, bench.public / images)
        for source, images in INPUTS.items()
    ]
    yield ()
    yield "Seconds", *(f"{source}, {each}" for source in INPUTS for each in INTERFACES)
    yield ["---"] * (1 + len(INPUTS) * len(INTERFACES))
    for feature in dict.fromkeys(feature for feature, _ in columns[0]):
        cells = (times.get((feature, each)) for times in columns for each in INTERFACES)
        yield feature, *("" if cell is None else f"{cell:.2f}" for cell in cells)
