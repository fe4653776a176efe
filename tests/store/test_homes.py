"""Whole homes: as each earlier format left them, from a later release, and copied elsewhere.

Each of `homes/N.zip` was made by the code of format N, on synthetic images. Run 1 is finished, and
run 2 is the same search, paused.
"""

import io
import shutil
import stat
import sys
import zipfile
from pathlib import Path

import pytest

from paretoscope.db.store import REVISION
from paretoscope.engine.data import catalog, uploads
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.home import FORMAT, home
from paretoscope.engine.results.reading import read_run
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.search import runs

from drawing import draw_shades
from driving import paretoscope


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_home_of_each_format_opens_whole_and_its_paused_run_goes_on(version, own_home):
    zipfile.ZipFile(Path(__file__).parent / f"homes/{version}.zip").extractall(own_home)
    finished, paused = read_run(1), read_run(2)
    assert (finished.row.status, paused.row.status) == ("finished", "paused")
    count = len(paused.models)
    earlier = [*finished.models, *paused.models] if version < 4 else finished.front

    runs.resume(2)
    runs.wait(2)

    assert (read_run(2).row.status, read_run(2).failures) == ("finished", [])
    assert len(read_run(2).models) > count
    for model in earlier:
        assert held_out(model).scores["accuracy"] == model.metrics["accuracy"]


def test_a_newer_home_is_refused_untouched(own_home):
    assert FORMAT >= REVISION
    (own_home / "format").write_text(str(FORMAT + 1))
    for command in (("runs",), ("data", "add", "digits"), ("ui", "--no-browser")):
        result = paretoscope(*command)
        assert (result.returncode, "newer Paretoscope" in result.stderr) == (2, True)
    assert [path.name for path in own_home.iterdir()] == ["format"]


@pytest.mark.skipif(sys.platform == "win32", reason="its user folders are private by themselves")
def test_a_home_that_others_could_read_is_closed_to_them(own_home):
    own_home.chmod(0o755)
    assert {stat.S_IMODE(each.stat().st_mode) for each in (home("runs", "1"), home())} == {0o700}


def test_a_moved_home_still_has_its_uploads(own_home, tmp_path, monkeypatch):
    files = sorted(draw_shades(tmp_path / "set").rglob("*.png"))
    named = [(str(f.relative_to(tmp_path)), io.BytesIO(f.read_bytes())) for f in files]
    info = import_data(uploads.receive(named)).info
    monkeypatch.setenv("PARETOSCOPE_HOME", str(shutil.move(own_home, tmp_path / "moved")))
    catalog.forget_uploads(info.sources)
    assert import_data(info.name, DataOptions(image_size=8)).info.size == (8, 8)
