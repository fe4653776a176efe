import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from data.making import class_folders, image_of, labels_of, photo, read, save, with_masks

from paretoscope.engine.data import catalog
from paretoscope.engine.data.building import assembly
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.pictures import CLASS_COLOURS, gallery, overlay
from paretoscope.engine.errors import UserError


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=False)


def test_an_unchanged_set_is_not_read_again_and_a_changed_one_is(tmp_path, monkeypatch):
    path = save(class_folders(tmp_path) / "benign/x.bmp", photo(98))
    first = read(tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(assembly, "build")
        assert read(tmp_path).info == first.info
    before = path.stat()
    save(path, photo(99))  # Of the same size, and with its old date.
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + (os.name == "nt") * 100))
    np.testing.assert_array_equal(image_of(read(tmp_path), "benign/x.bmp"), photo(99))
    np.testing.assert_array_equal(image_of(first, "benign/x.bmp"), photo(98))


def test_the_users_files_are_not_changed(tmp_path):
    with_masks(tmp_path)

    def state():
        return {
            path: (path.stat().st_mtime_ns, path.stat().st_size) for path in tmp_path.rglob("*")
        }

    before = state()
    catalog.remove(read(tmp_path, crop="top=2").info.id)
    assert state() == before


@pytest.mark.parametrize("step", ["Reading images", "Storing"])
def test_an_interrupted_import_leaves_nothing(tmp_path, own_home, step):
    def interrupt(what, done, total):
        if what == step:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_data(str(class_folders(tmp_path)), progress=interrupt)
    assert [path for path in own_home.rglob("*") if path.is_file()] == [own_home / "format"]


def test_what_a_killed_import_left_is_cleared_by_the_next(tmp_path, own_home):
    code = (
        "import os, sys; from paretoscope.engine.data.importing import import_data;"
        "import_data(sys.argv[1], progress=lambda what, *_: what == 'Storing' and os._exit(9))"
    )
    assert python(code, class_folders(tmp_path)).returncode == 9
    assert catalog.imported() == []
    assert len(read(tmp_path)) == 16
    assert not list((own_home / "data/work").iterdir())


def test_a_stored_set_opens_without_the_readers(tmp_path):
    code = (
        "import sys; from paretoscope.engine.data.importing import import_data;"
        "import_data(sys.argv[1]); print(*sys.modules)"
    )
    read(class_folders(tmp_path))
    loaded = set(python(code, tmp_path).stdout.decode().split())
    assert "numpy" in loaded
    assert not loaded & {"PIL", "torch", "sklearn", "scipy", "pandas", "tifffile", "pydicom"}


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the locale encode file names")
def test_names_are_the_same_under_an_ascii_locale(tmp_path):
    class_folders(tmp_path, [os.fsdecode(name.encode()) for name in ("bénin", "肿瘤")])
    code = (
        "import sys; from paretoscope.engine.data.importing import import_data;"
        "print(ascii(import_data(sys.argv[1]).info.classes))"
    )
    ran = python(code, tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert ran.stdout.decode().strip() == ascii(("bénin", "肿瘤"))


def test_pixels_are_mapped_and_not_copied_to_other_processes(tmp_path):
    data = read(class_folders(tmp_path, size=(100, 100)))
    assert not data.images.flags.owndata
    assert not data.images.flags.writeable
    sent = pickle.dumps(data)
    assert len(sent) < data.images.nbytes / 50
    np.testing.assert_array_equal(pickle.loads(sent).images, data.images)


def test_sets_are_listed_by_distinct_names_and_removed(tmp_path):
    first = read(class_folders(tmp_path / "a/cells"))
    second = read(class_folders(tmp_path / "b/cells", first=50))
    assert {info.name: info.id for info in catalog.imported()} == {
        "cells": first.info.id,
        "cells-2": second.info.id,
    }
    assert read("cells-2").info.id == read(second.info.id).info.id == second.info.id
    catalog.remove(first.info.id)
    with pytest.raises(UserError, match="no longer stored"):
        DataSet.open(first.info.id)
    assert len(read(tmp_path / "a/cells")) == 16


def test_drafts_are_not_listed_and_do_not_pile_up(tmp_path, own_home):
    kept = read(class_folders(tmp_path / "kept"))
    for n in range(12):
        import_data(str(class_folders(tmp_path / str(n), each=3, first=n)), keep=False)
    assert catalog.imported() == [kept.info]
    assert len(list(own_home.glob("data/*/info.json"))) <= 10


def test_a_stored_set_with_more_options_is_a_new_set(tmp_path):
    old = read(class_folders(tmp_path / "lesions", "abcd"), leave_out=("d",))
    new = read("lesions", rename={"a": "malignant", "c": "malignant"}, name="two")
    assert (new.info.name, new.info.classes, new.info.counts) == (
        "two",
        ("malignant", "b"),
        (16, 8),
    )
    assert labels_of(DataSet.open(old.info.id))["c/0.png"] == "c"
    (tmp_path / "lesions").rename(tmp_path / "moved")
    with pytest.raises(UserError, match="no longer there"):
        read("two", image_size=16)


def test_a_damaged_set_is_imported_again_and_a_newer_one_refused(tmp_path):
    data = read(class_folders(tmp_path))
    id, folder = data.info.id, data.folder
    del data
    (folder / "pixels.bin").write_bytes(b"short")
    with pytest.raises(UserError, match="damaged"):
        DataSet.open(id)
    assert read(tmp_path).images.shape == (16, 24, 32, 3)
    (folder / "info.json").write_text(json.dumps({"format": 99}), encoding="utf-8")
    with pytest.raises(UserError, match="newer"):
        DataSet.open(id)


@pytest.mark.parametrize("name", catalog.SAMPLES)
def test_samples_are_seeded_and_show_every_class(name):
    data = read(name)
    assert all(all(counts) for counts in data.info.split_counts.values())
    captions = {caption for _, caption in gallery(data, 2)}
    training = {data.name(i) for i in data.indices("train")}
    assert (
        captions == set(data.info.classes) if data.info.task == "classify" else captions <= training
    )
    id = data.info.id
    del data
    catalog.remove(id)
    assert read(name).info.id == id


def test_an_overlay_tints_classes_and_leaves_the_background():
    shown = overlay(np.zeros((1, 2, 3), np.uint8), np.array([[0, 1]], np.uint8), opacity=1)
    assert ["#" + bytes(pixel).hex() for pixel in shown[0]] == ["#000000", CLASS_COLOURS[1]]
