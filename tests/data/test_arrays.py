import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from data.making import photo, read, regions, said, zipped

from paretoscope.engine.data import catalog
from paretoscope.engine.data.builtin import medmnist
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.errors import UserError

IMAGES = np.array([photo(n) for n in range(18)])
LABELS = (np.arange(18) % 3)[:, None]


def npz(path, images=IMAGES, labels=LABELS):
    path.parent.mkdir(exist_ok=True)
    arrays = {}
    for split, part in (("train", slice(12)), ("val", slice(12, 15)), ("test", slice(15, 18))):
        arrays |= {f"{split}_images": images[part], f"{split}_labels": labels[part]}
    np.savez_compressed(path, **arrays)
    return path


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        (IMAGES, LABELS),
        (IMAGES.transpose(0, 3, 1, 2), LABELS[:, 0] * 1.0),
        (IMAGES, np.eye(3)[LABELS[:, 0]]),
    ],
)
def test_an_npz_keeps_its_pixels_labels_and_splits(tmp_path, images, labels):
    data = read(npz(tmp_path / "in/a.npz", images, labels))
    assert data.info.classes == ("0", "1", "2")
    np.testing.assert_array_equal(data.images, IMAGES)
    np.testing.assert_array_equal(data.labels, LABELS[:, 0])
    assert data.indices("val").tolist() == [12, 13, 14]
    assert read(zipped(tmp_path / "in", tmp_path / "a.zip")).info.id == data.info.id


def test_an_npz_of_masks(tmp_path):
    data = read(npz(tmp_path / "a.npz", labels=np.array([regions(n) for n in range(18)])))
    np.testing.assert_array_equal(data.mask(17), regions(17))


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (np.zeros((18, 8, 8, 8), np.uint8), LABELS, "3D volumes"),
        (IMAGES, np.ones((18, 14)), "multi-label"),
        (IMAGES, LABELS[:-1], "3 images but labels of shape"),
        (IMAGES, LABELS / 7, "no whole numbers"),
        (IMAGES, LABELS.astype(object), "no plain array"),
    ],
)
def test_an_npz_that_cannot_be_used(tmp_path, images, labels, message):
    with pytest.raises(UserError, match=message):
        read(npz(tmp_path / "a.npz", images, labels))


def test_the_form_offers_each_medmnist_set_that_can_be_used():
    usable = {
        name
        for name, entry in medmnist.entries().items()
        if "3d" not in name and "multi-label" not in entry["task"]
    }
    assert set(catalog.MEDMNIST) == usable


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A catalogue whose every address is a server on this machine."""
    leaking = IMAGES.copy()
    leaking[0] = leaking[15]
    path = npz(tmp_path / "site/bloodmnist.npz", leaking)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=path.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    entry = {
        "url": f"http://127.0.0.1:{server.server_port}/{path.name}",
        "MD5": hashlib.md5(path.read_bytes()).hexdigest(),
        "label": {"0": "red", "1": "white", "2": "platelet"},
        "task": "multi-class",
        "python_class": "BloodMNIST",
        "license": "CC BY 4.0",
    }
    entries = {
        "bloodmnist": entry,
        "organmnist3d": entry,
        "chestmnist": entry | {"task": "multi-label"},
    }
    monkeypatch.setattr(medmnist, "entries", lambda: entries)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield path
    server.shutdown()
    server.server_close()


def test_medmnist_by_name_is_downloaded_once_with_progress(served):
    steps = []
    data = import_data("BloodMNIST", progress=lambda *step: steps.append(step))
    assert ("Downloading bloodmnist", served.stat().st_size, served.stat().st_size) in steps
    assert data.info.classes == ("red", "white", "platelet")
    assert "CC BY 4.0" in data.info.credit
    assert read(served).info.id == data.info.id
    served.unlink()
    assert read("bloodmnist").info.id == data.info.id


def test_published_splits_are_kept_unless_asked(served):
    assert "--leaked-copies drop" in said(read(served))
    assert (len(read(served)), len(read(served, leaked_copies="drop"))) == (18, 17)


@pytest.mark.parametrize("fault", [lambda path: path.unlink(), lambda path: path.write_bytes(b"x")])
def test_a_failed_download_says_which_file_to_put_where(served, own_home, fault):
    fault(served)
    with pytest.raises(UserError, match=r"from http.*bloodmnist\.npz and put it in .*downloads"):
        read("bloodmnist")
    assert not list((own_home / "downloads").iterdir())


@pytest.mark.usefixtures("served")
@pytest.mark.parametrize(
    ("name", "message"), [("organmnist3d", "3D"), ("chestmnist", "multi-label")]
)
def test_other_kinds_of_medmnist_are_refused(name, message):
    with pytest.raises(UserError, match=message):
        read(name)
