"""What the docs show is run, on smaller budgets and on stand-ins for the reader's own images."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from paretoscope.app.cli import commands
from paretoscope.engine.results.reading import read_run

from drawing import draw_discs, draw_shades
from driving import document, document_here, paretoscope

CHECKOUT = Path(__file__).parent.parent
DOCS = {file.name: file for file in (*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md"))}
BRIEF = ["--generations", "1", "--population", "2", "--steps", "5"]
BRIEF_PUBLISHED = [*BRIEF, "--epochs", "1", "--final-epochs", "1", "--side", "4"]
SERVING = {"ui", "demo", "--cluster"}
"""These never end, or name other machines. They are parsed here, and have tests of their own."""


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", DOCS[name].read_text(), re.M | re.S)


def shown(name):
    lines = "".join(blocks(name, "sh"))
    calls = re.findall(r"(?:^| )(?:paretoscope|python start\.py) ([a-z].*)", lines, re.M)
    return [shlex.split(call, comments=True) for call in calls if not call.startswith("test")]


@pytest.fixture
def own_images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("my-images", "new-images", "other-images"), 1):
        draw_shades(tmp_path / name, seed=seed)
    for seed, name in enumerate(("steel-folder", "retina-folder")):
        draw_discs(tmp_path / name, seed=seed)
    for name in ("cert.pem", "key.pem"):
        (tmp_path / name).touch()
    (tmp_path / "downloads").mkdir()


def shortened(words):
    words = shlex.split(re.sub(r"--(minutes|seeds) \S+", "", shlex.join(words)))
    if words[0] == "lab":
        return [*words, "--seeds", "1", "--generations", "2", "--population", "10"]
    if words[0] == "baseline":
        return [*words, "--minutes", "0.02"]
    if words[0] != "search" or "--estimate" in words:
        return words
    return words + (BRIEF_PUBLISHED if {"--method", "--space"} & set(words) else BRIEF)


@pytest.mark.parametrize("name", [name for name in sorted(DOCS) if shown(name)])
def test_the_commands_run(name, published, own_images):
    numbers = {"42": read_run(3).own_pick.id}  # of runs and models: what they stand for here
    for words in shown(name):
        if SERVING & set(words):
            get_command(commands).commands[words[0]].make_context(words[0], words[1:])
            continue
        line = [str(numbers.get(word, word)) for word in words]
        printed = document_here(*shortened(line))
        if words[0] == "search" and "--estimate" not in words:
            assert printed["status"] == "finished"
            numbers.setdefault("1", printed["run"])
        if words[0] == "pick":
            numbers["17"] = printed["model"]


def test_the_python_example_runs(own_images, tmp_path):
    (code,), names = blocks("command-line.md", "python"), {}
    exec(code.replace("minutes=1", "generations=1, population=2, steps=5"), names)
    assert len(names["table"]) == 60
    assert (tmp_path / "bundle/model.onnx").exists()


def test_a_space_is_added_as_the_docs_say(tmp_path):
    code, line = blocks("extending.md", "python")
    copy = tmp_path / "paretoscope"
    shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".*", "docs", "tests"))
    (copy / "engine/spaces/plain.py").write_text(code)
    registry = copy / "engine/spaces/registry.py"
    registry.write_text(registry.read_text().replace("FAMILIES = {\n", "FAMILIES = {\n" + line))
    how = {"env": {"PYTHONPATH": str(tmp_path)}}

    run = document("search", "digits", "--space", "plain", *BRIEF, **how)
    assert {model["design"]["family"] for model in run["front"]} == {"plain"}
    assert document("export", run["front"][0]["model"], "--out", tmp_path / "out", **how)["files"]
    refused = paretoscope("search", "digits", "--space", "plain", "--strategy", "guided", **how)
    assert (refused.returncode, "nsga2" in refused.stderr) == (2, True)


def test_every_option_and_link_exists():
    def options(command):
        yield from (name for each in command.params for name in each.opts)
        for each in getattr(command, "commands", {}).values():
            yield from options(each)

    def anchors(file):
        titles = re.findall(r"^#+ (.*)", file.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    scripts = "".join(file.read_text() for file in CHECKOUT.glob("benchmarks/**/*.py"))
    known = {*options(get_command(commands)), *re.findall(r'"(--[a-z-]+)"', scripts)}
    known |= {"--help", "--protocol", "--local-directory"}  # the last two are Dask's
    for file in DOCS.values():
        text = re.sub(r"^```.*?^```", "", file.read_text(), flags=re.M | re.S)
        assert set(re.findall(r"(?<=[` ])--[a-z][a-z-]+", text)) <= known, file
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            linked = file.parent / target if target else file
            assert linked.exists(), (file, target)
            assert not anchor or anchor in anchors(linked), (file, target, anchor)
