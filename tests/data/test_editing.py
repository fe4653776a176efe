import io
from pathlib import Path

import pytest
from data.making import assert_masks, class_folders, read, with_masks

from paretoscope.engine.data import catalog, uploads
from paretoscope.engine.data.editing import against_the_rest, class_names, with_classes
from paretoscope.engine.data.importing import import_data


def test_edits_build_on_each_other(tmp_path):
    truth = with_masks(tmp_path, values=(0, 1, 2, 3))
    info = read(tmp_path).info
    names = {"0": "matrix", "1": "carbide", "2": "carbide", "3": "pore"}
    info = import_data(str(tmp_path), with_classes(info, names)).info
    assert class_names(info) == names
    data = import_data(str(tmp_path), against_the_rest(info, "carbide"))
    assert data.info.classes == ("background", "carbide")
    assert_masks(data, {name: (mask == 1) | (mask == 2) for name, mask in truth.items()})
    names = class_names(data.info) | {"3": None}
    assert class_names(import_data(str(tmp_path), with_classes(data.info, names)).info) == names


def test_an_upload_is_its_folder_and_goes_with_its_set(tmp_path, own_home):
    paths = sorted(class_folders(tmp_path / "my cells").rglob("*.png"))
    files = [(p.relative_to(tmp_path).as_posix(), io.BytesIO(p.read_bytes())) for p in paths]
    expected = import_data(str(tmp_path / "my cells"), keep=False).info.id
    info = read(uploads.receive(files)).info
    assert (info.name, info.id) == ("my cells", expected)
    catalog.remove(info.id)
    assert [path for path in own_home.rglob("*") if path.is_file()] == [own_home / "format"]
    assert all(path.exists() for path in paths)


@pytest.mark.parametrize("name", ["../../x.zip", "/tmp/x.npz", "C:\\x.zip", "..", ""])
def test_an_uploads_name_is_never_its_path(own_home, name):
    assert (
        Path(uploads.receive([(name, io.BytesIO(b"x"))])).parent.parent
        == own_home.resolve() / "uploads"
    )
