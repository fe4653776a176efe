"""A Streamlit server, and a tab on it in headless Chromium."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter, sleep

from playwright.sync_api import Page, sync_playwright

from paretoscope.benchmarks.interfaces.timing import COMMAND, PYTHON

TOKEN = "a-token-for-the-timings"
DASHBOARD = (*COMMAND, "ui", "--no-browser", "--port")
POINTS = "document.querySelector('.js-plotly-plot:has(canvas)')?.data[1]?.x.length"
_CHARTS = (
    "document.querySelector('.paretoscope-chart') && "
    "[...document.querySelectorAll('.paretoscope-chart')].every(plot => plot.drawn)"
)
PAGES = {
    "Home": ("Paretoscope", "true"),
    "Data": ("Data", "true"),
    "New search": ("New search", _CHARTS),
    "Monitor": ("Run ", _CHARTS),
    "Choose": ("Choose a model", _CHARTS),
    "Inspect": ("Inspect a model", "document.querySelector('[role=tabpanel] :is(img, image)')"),
    "Predict": ("Run a model", "true"),
    "Export": ("Take the model", "true"),
    "Compare": ("Compare runs", _CHARTS),
    "Algorithm lab": ("Algorithm lab", "true"),
}
"""By its link: how a page's title begins, and what else shows that it is whole."""
_EMPTY_APP = """
import streamlit as st

def page(title):
    return st.Page(lambda: st.title(title) and None, title=title, url_path=title)

st.navigation([page("One"), page("Two")]).run()
"""


def empty_app(folder: Path) -> Sequence[str]:
    (script := folder / "empty.py").write_text(_EMPTY_APP)
    quiet = ("--server.headless=true", "--browser.gatherUsageStats=false")
    local = ("--server.address=127.0.0.1", "--server.fileWatcherType=none", "--server.port")
    return (*PYTHON, "-m", "streamlit", "run", str(script), *quiet, *local)


@contextmanager
def tab_on(server: Sequence[str] = DASHBOARD, path: str = "") -> Iterator[tuple[Page, float]]:
    """The server's command takes the port last. Also gives the `perf_counter` at its start."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        place = probe.getsockname()
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, began = browser.new_page(viewport={"width": 1366, "height": 900}), perf_counter()
        page.set_default_timeout(120_000)
        with subprocess.Popen(
            [*server, str(place[1])],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PARETOSCOPE_TOKEN": TOKEN},
        ) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError), socket.create_connection(place):
                        break
                    sleep(0.02)
                page.goto(f"http://127.0.0.1:{place[1]}/{path}?token={TOKEN}", wait_until="commit")
                yield page, began
            finally:
                process.kill()


def wait_until_whole(page: Page, title: str, sign: str = "true") -> None:
    page.wait_for_function(
        f"""() => document.querySelector('h1')?.textContent.startsWith({title!r})
        && document.querySelector('[data-test-script-state=notRunning]') && {sign}"""
    )


def visit(page: Page, link: str, whole: Sequence[str] = ()) -> float:
    """Seconds from a click on a link to its page being whole."""
    target = page.get_by_role("link", name=link, exact=True).element_handle()
    page.wait_for_timeout(400)  # what the last page set going has ended
    began = perf_counter()
    target.evaluate("link => link.click()")
    wait_until_whole(page, *(whole or PAGES[link]))
    return perf_counter() - began
