import shutil

import numpy as np
import pytest
from data.making import class_folders, photo, photos, read, said, save, splits_of
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from paretoscope.engine.data.splitting.splits import (
    TEST,
    TRAIN,
    VAL,
    linked,
    split_by_area,
    split_by_class,
)
from paretoscope.engine.errors import UserError

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
seeds = st.integers(0, 99)


@quick
@given(st.lists(st.integers(1, 80), min_size=1, max_size=6), seeds)
def test_each_class_is_shared_out_by_proportion(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    splits = split_by_class(labels, np.arange(len(labels)), [VAL, TEST], seed)
    for label, size in enumerate(sizes):
        counts = np.bincount(splits[labels == label], minlength=3)
        assert counts[: min(size, 3)].all()
        assert np.abs(counts[1:] - 0.15 * size).max() <= 1


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=1, max_size=80), seeds)
def test_no_group_is_ever_parted(images, seed):
    labels, units = np.array(images).T
    for splits in (
        split_by_class(labels, units, [VAL, TEST], seed),
        split_by_area(np.eye(4, dtype=int)[labels], units, [VAL, TEST], seed),
    ):
        assert len(set(zip(units, splits, strict=True))) == len(set(units))
        assert TRAIN in splits
    assert VAL in splits or len(set(units)) == 1


@quick
@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), max_size=15))
def test_links_are_followed_as_scipy_follows_them(pairs):
    from scipy.sparse.csgraph import connected_components

    pairs, graph = np.array(pairs, int).reshape(-1, 2), np.zeros((15, 15))
    graph[pairs[:, 0], pairs[:, 1]] = 1
    np.testing.assert_array_equal(linked([], pairs, 15), connected_components(graph, False)[1])


def test_a_rare_phase_reaches_every_split():
    areas = np.array([[90, 10]] * 3 + [[100, 0]] * 17)
    assert set(split_by_area(areas, np.arange(20), [VAL, TEST], 0)[:3]) == {TRAIN, VAL, TEST}


def test_splits_follow_the_seed(tmp_path):
    first = splits_of(read(class_folders(tmp_path / "a")))
    assert splits_of(read(shutil.copytree(tmp_path / "a", tmp_path / "b"))) == first
    assert splits_of(read(tmp_path / "a", split_seed=1)) != first


@pytest.mark.parametrize(
    ("name", "views"),
    [
        ("Image_{:02}{}", "LR"),
        ("{}_{}", ("left", "right")),
        ("case_{}_slice_{}", "123"),
        ("P{}-{}", "12"),
    ],
)
def test_groups_in_file_names_are_found(tmp_path, name, views):
    patient = {f"{'ab'[p % 2]}/{name.format(p, v)}.png": p for p in range(14) for v in views}
    data = read(photos(tmp_path, patient))
    assert data.info.grouping.groups == 14
    assert data.info.proposed_groupings == (data.info.grouping,)
    assert len({(patient[file], split) for file, split in splits_of(data).items()}) == 14
    assert len(set(read(tmp_path, group_column="none").groups)) == len(patient)


def test_a_numbered_class_in_the_name_is_no_group(tmp_path):
    data = read(photos(tmp_path, [f"c{c}/c{c}_{n}.png" for c in range(6) for n in range(5)]))
    assert data.info.proposed_groupings == ()


@pytest.mark.parametrize("pattern", ["*-{group}", "*-{group}.png", r"-(\w+)"])
def test_a_typed_pattern(tmp_path, pattern):
    photos(tmp_path, [f"{'ab'[n % 2]}/{n}-{'uvwxyz'[n % 6]}.png" for n in range(24)])
    data = read(tmp_path, group_pattern=pattern)
    assert len({(name[-5], split) for name, split in splits_of(data).items()}) == 6


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("no_{group}", "fits no image"), ("(", "Cannot understand"), ("*.{group}", "one group")],
)
def test_a_pattern_that_cannot_work(tmp_path, pattern, message):
    with pytest.raises(UserError, match=message):
        read(class_folders(tmp_path), group_pattern=pattern)


def test_a_patient_in_two_given_splits_is_reported(tmp_path):
    names = [f"train/{'ab'[p % 2]}/{p}{eye}.png" for p in range(12) for eye in "LR"]
    data = read(photos(tmp_path, [*names[1:], "test/a/0L.png"]))
    assert "may share a patient or specimen with training images" in said(data)


COPIES = {
    "equal.png": lambda image: image,
    "saved again.jpg": lambda image: image,
    "resized.png": lambda image: image.resize((77, 58)),
    "cropped.png": lambda image: image.crop((6, 2, 125, 91)),
    "cropped and enlarged.jpg": lambda image: image.crop((0, 0, 120, 90)).resize(image.size),
}


@pytest.mark.parametrize("copy", COPIES)
def test_copies_stay_together_and_leave_training(tmp_path, copy):
    class_folders(tmp_path / "train", size=(96, 128))
    changed = COPIES[copy](Image.fromarray(photo(3, (96, 128))))
    path = save(tmp_path / "train/malignant" / copy, changed)
    data = read(tmp_path)
    assert len(set(data.groups)) == 16
    assert f"two labels: train/benign/3.png = train/malignant/{copy}" in said(data)

    path.unlink()
    save(tmp_path / "test/benign" / copy, changed)
    data = read(tmp_path)
    assert "out of training for being a copy of a held-out image: train/benign/3.png" in said(data)
    assert "train/benign/3.png" not in data.names
    assert len(read(tmp_path, leaked_copies="keep")) == len(data) + 1 == 17


@pytest.mark.parametrize("noise", [0, 12])
def test_images_that_are_merely_alike_are_no_copies(tmp_path, noise):
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:48, :48]
    for n in range(16):
        shift = 0 if noise else n // 2
        shape = np.hypot(y - 20 - shift, x - 24) < 12 if n % 2 else np.abs(x - 20 - shift) < 6
        pixels = 60 + 120 * shape + rng.normal(0, noise, shape.shape)
        save(tmp_path / "ab"[n % 2] / f"{n}.png", pixels.astype(np.uint8))
    assert len(set(read(tmp_path).groups)) == 16


def test_copies_are_found_among_thousands(tmp_path):
    rng = np.random.default_rng(0)
    images = rng.integers(0, 200, (5000, 8, 8), np.uint8).repeat(2, 1).repeat(2, 2)
    images[4900:] = images[:100] + rng.integers(0, 4, (100, 16, 16), np.uint8)
    np.savez(tmp_path / "a.npz", images=images, labels=np.arange(5000) % 2)
    groups = read(tmp_path / "a.npz").groups
    assert (groups[:100] == groups[4900:]).all()
    assert len(set(groups)) == 4900


def test_images_are_moved_with_their_group(tmp_path):
    photos(tmp_path, [f"{'ab'[p % 2]}/{p}{eye}.png" for p in range(14) for eye in "LR"])
    before = splits_of(read(tmp_path))
    name = next(name for name, split in before.items() if split == "train" and "L" in name)
    after = splits_of(read(tmp_path, move={name: "test"}))
    assert {file for file in after if after[file] != before[file]} == {name, name.replace("L", "R")}
    assert splits_of(read(tmp_path, move={"1?L.png": "val"}))["b/13R.png"] == "val"
    with pytest.raises(UserError, match="No image is called x"):
        read(tmp_path, move={"x": "test"})


def test_constant_images_small_classes_and_imbalance_are_reported(tmp_path):
    class_folders(tmp_path, ["common"], each=20)
    class_folders(tmp_path, ["rare"], each=2, first=50)
    save(tmp_path / "common/blank.png", np.full((24, 32, 3), (9, 80, 200), np.uint8))
    data = read(tmp_path)
    assert "constant, one colour all over: common/blank.png" in said(data)
    assert "test split has nothing of the class rare" in said(data)
    assert "imbalanced, as common has 91%" in said(data)
    assert [data.info.split_counts[split][1] for split in ("train", "val", "test")] == [1, 1, 0]


@pytest.mark.parametrize("phase", [0, 1])
def test_one_pattern_under_fresh_noise_is_no_copy(tmp_path, phase):
    rng = np.random.default_rng(0)
    for n in range(16):
        stripes = 128 + 70 * np.sin(np.mgrid[:128, :128][n % 2] / 6 + phase * n)
        save(tmp_path / "ab"[n % 2] / f"{n}.png", rng.normal(stripes, 5).astype(np.uint8))
    assert len(set(read(tmp_path).groups)) == 16
