import csv
import signal
import subprocess
import sys

import pytest

from paretoscope.engine.results.reading import read_runs

from drawing import draw_shades
from driving import COMMAND, document, paretoscope, until

NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_the_whole_path_with_spawned_workers_and_an_ascii_locale(tmp_path):
    classes = ("[red]é", "细胞")
    folder = draw_shades(tmp_path / "données #1", classes)
    how = {"env": NOT_UTF8 | {"PARETOSCOPE_START_METHOD": "spawn"}}
    how["env"]["PARETOSCOPE_HOME"] = str(tmp_path / "家 100%")
    assert document("data", "check", folder, **how)["classes"] == list(classes)

    budget = ("--generations", 1, "--population", 3, "--steps", 30, "--limit", "flops=1M")
    objectives = ("--objectives", "error,latency,missed", "--missed-class", classes[1])
    run = document("search", folder, "--method", "random", *budget, *objectives, **how)
    assert (run["run"], run["status"], run["generations"]) == (1, "finished", 1)
    assert run["evaluated"] == 5
    assert list(run["front"][0]["objectives"]) == ["error", "latency", "missed"]
    assert document("runs", **how) == [run] == [document("front", 1, **how)]
    assert "finished" in paretoscope("runs", **how).stdout

    model = document("pick", 1, "--prefer", "accuracy", **how)
    assert {"model", "design", "objectives", "flops", "params", "reason"} <= set(model)
    longer = document("train", model["model"], "--epochs", 20, **how)
    assert longer["design"] == model["design"]
    assert document("front", longer["run"], **how)["status"] == "finished"
    assert document("front", 1, **how)["front"] == run["front"]

    assert document("delete", 1, **how)["deleted"]
    assert document("evaluate", longer["model"], **how)["metrics"]["accuracy"] == 1
    document("predict", longer["model"], folder, "--out", tmp_path / "out", **how)
    with (tmp_path / "out" / "predictions.csv").open(encoding="utf-8-sig") as text:
        rows = list(csv.DictReader(text))
    assert len(rows) == 60
    assert all(row["file"].startswith(row["label"] + "/") for row in rows)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is not a signal there")
def test_ctrl_c_pauses_and_the_controls_work():
    search = subprocess.Popen(
        [*COMMAND, "search", "digits", "--minutes", "30", "--workers", "1"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    until(lambda: any(run.models for run in read_runs()))
    search.send_signal(signal.SIGINT)
    assert search.wait() == 130
    assert document("front", 1)["status"] == "paused"
    assert document("resume", 1, "--detach")["status"] in ("queued", "running")
    assert document("pause", 1)["status"] == "paused"
    assert document("stop", 1)["status"] == "stopped"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search nowhere", "nowhere"),
        ("search digits --minutes -1", "minutes"),
        ("search digits --limit flops=3", "smallest"),
        ("front 99", "no run 99"),
        ("front 99999999999999999999", "no run"),
        ("resume 1", "finished"),
        ("pick 1 --weight error", "error=3"),
        ("train 1 --epochs 0", "epochs"),
        ("evaluate 999", "no model 999"),
        ("pick 1 --find 11=95%", "no class '11'"),
        ("cross-validate 1 --folds 1", "folds"),
        ("predict 1 nowhere --out out", "nowhere"),
    ],
)
def test_bad_input_gets_its_cause_and_status_2(searched, tmp_path, arguments, cause):
    result = paretoscope(*arguments.split(), "--json", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert len(read_runs()) == 2


@pytest.mark.parametrize("arguments", ["--help", "runs", "front 1", "pick 2"])
def test_looking_at_results_needs_no_torch(searched, arguments):
    result = paretoscope(*arguments.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", "streamlit", "pandas", "alembic"}
