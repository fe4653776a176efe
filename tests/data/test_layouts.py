import json
import shutil
import unicodedata
import zipfile

import numpy as np
import pytest
import tifffile
from data.making import (
    assert_masks,
    class_folders,
    image_of,
    labels_of,
    photo,
    photos,
    read,
    regions,
    said,
    save,
    splits_of,
    with_masks,
    zipped,
)

from paretoscope.engine.data import limits
from paretoscope.engine.data.importing import import_like, import_together
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError


def test_a_folder_a_class(tmp_path):
    data = read(class_folders(tmp_path, ("grade 10", "grade 2"), each=20))
    assert data.info.classes == ("grade 2", "grade 10")
    assert data.info.splits == {"train": 28, "val": 6, "test": 6}
    assert labels_of(data)["grade 10/3.png"] == "grade 10"
    np.testing.assert_array_equal(image_of(data, "grade 10/3.png"), photo(3))


@pytest.mark.parametrize(
    "names",
    [
        ("train", "val", "test"),
        ("Training", "Validation", "Testing"),
        ("TRAIN", "valid", "test set"),
        ("seg_train/seg_train", "seg_val/seg_val", "seg_test/seg_test"),
        ("2019_train", "2019_val", "2019_test"),
    ],
)
def test_given_splits_are_kept(tmp_path, names):
    for n, name in enumerate(names):
        class_folders(tmp_path / "wrapper" / name, each=3, first=10 * n)
    data = read(tmp_path)
    assert data.info.classes == ("benign", "malignant")
    for name, split in zip(names, ("train", "val", "test"), strict=True):
        assert {s for file, s in splits_of(data).items() if f"/{name}/" in file} == {split}


def test_a_missing_split_is_carved_from_train(tmp_path):
    class_folders(tmp_path / "train", each=20)
    class_folders(tmp_path / "test", each=2, first=50)
    assert read(tmp_path).info.splits == {"train": 34, "val": 6, "test": 4}


def test_splits_below_the_classes(tmp_path):
    names = [f"{c}/{s}/{n}.png" for c in "ab" for s in ("train", "test") for n in range(4)]
    data = read(photos(tmp_path, names))
    assert (labels_of(data)["b/test/1.png"], splits_of(data)["b/test/1.png"]) == ("b", "test")


@pytest.mark.parametrize(
    "classes",
    [
        ("car", "train"),
        ("flask", "test tube"),
        ("mask", "no_mask"),
        ("band", "segmented"),
        ("label_0", "label_1"),
        ("original", "tampered"),
    ],
)
def test_classes_may_be_named_like_splits_or_masks(tmp_path, classes):
    assert read(class_folders(tmp_path, classes)).info.classes == classes


def test_nested_folders_ask_which_level_is_the_class(tmp_path):
    photos(tmp_path, [f"{p}/{c}/{n}.png" for p in range(900, 908) for c in "01" for n in range(2)])
    with pytest.raises(Question) as asked:
        read(tmp_path)
    assert list(asked.value.choices) == ["folder 1", "folder 2"]
    data = read(tmp_path, label_column="folder 2")
    assert data.info.classes == ("0", "1")
    assert (data.info.grouping.column, data.info.grouping.groups) == ("folder 1", 8)


def test_patient_folders_inside_classes_are_groups(tmp_path):
    names = [f"{'ab'[p % 2]}/patient {p}/{n}.png" for p in range(8) for n in range(3)]
    data = read(photos(tmp_path, names))
    assert data.info.classes == ("a", "b")
    assert len({(name.split("/")[1], split) for name, split in splits_of(data).items()}) == 8


def test_a_class_in_the_file_name_is_offered(tmp_path):
    photos(tmp_path, [f"IMG_{c}_{n}.jpg" for c in ("crack", "no_crack") for n in range(10, 18)])
    with pytest.raises(Question, match='--label-column "file name"') as asked:
        read(tmp_path)
    data = read(tmp_path, **asked.value.answered(DataOptions(), "file name").model_dump())
    assert labels_of(data)["IMG_no_crack_12.jpg"] == "no_crack"
    assert data.info.counts == (8, 8)


def test_with_both_classes_and_masks_the_user_picks(tmp_path):
    truth = with_masks(tmp_path, "a/{}.png", "a/{}_mask.png")
    truth |= with_masks(tmp_path, "b/{}.png", "b/{}_mask.png", first=6)
    with pytest.raises(Question, match="--task classify"):
        read(tmp_path)
    assert read(tmp_path, task="classify").info.counts == (6, 6)
    assert_masks(read(tmp_path, task="segment"), truth)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/{}.png", "masks/{}.png"),
        ("images/{}.png", "labels/{}.tif"),
        ("Images/{}.bmp", "Annotations/{}.PNG"),
        ("JPEGImages/{}.png", "SegmentationClass/{}.png"),
        ("train/{}.png", "train_annot/{}_mask.png"),
        ("{}.png", "ground truth/{}.png"),
        ("x{}.png", "x{}_mask.png"),
        ("x{}.tif", "X{}_Segmentation.gif"),
        ("x{}.png", "x{}_1stHO.png"),
        ("x{}.png", "x{}-drawn.png"),
        ("x{}.tif", "x{}.png"),
        ("img_{}.png", "mask_00{}.png"),
        ("SEM/{}.png", "phases/{}.png"),
        ("case {}/image.png", "case {}/mask.png"),
        ("patient{}/images/a.png", "patient{}/masks/b.png"),
        ("images/{}_left.png", "1st_manual/{}_expert1.gif"),
        ("imagesTr/case_{}_0000.png", "labelsTr/case_{}.png"),
        ("img/city_{}_leftImg8bit.png", "gtFine/city_{}_gtFine_labelIds.png"),
        ("seg_{}.png", "seg_{}_mask.png"),
    ],
)
def test_masks_are_paired_by_name(tmp_path, image, mask):
    truth = with_masks(tmp_path, image, mask)
    assert_masks(read(tmp_path), truth)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{}/images", "{}/masks"),
        ("images/{}", "masks/{}"),
        ("{}", "{}_annot"),
        ("{}_images", "{}_gt"),
    ],
)
def test_masks_of_one_name_stay_with_their_split(tmp_path, image, mask):
    truth = {}
    for s, split in enumerate(("train", "val", "test")):
        for n in range(2):
            name = f"{image.format(split)}/{n}.png"
            truth[name] = regions(2 * s + n)
            save(tmp_path / name, photo(2 * s + n))
            save(tmp_path / mask.format(split) / f"{n}.png", truth[name])
    data = read(tmp_path)
    assert_masks(data, truth)
    assert all(split in name for name, split in splits_of(data).items())


def test_masks_may_lie_elsewhere(tmp_path):
    truth = with_masks(tmp_path, "a/{}.png", "b/{}.png")
    data = read(tmp_path / "a", masks=str(tmp_path / "b"))
    assert_masks(data, {name[2:]: mask for name, mask in truth.items()})


@pytest.mark.parametrize(
    ("first", "second", "choice"),
    [("{}_one.png", "{}_two.png", "_two"), ("masks/one/{}.png", "masks/two/{}.png", "masks/two")],
)
def test_of_two_sets_of_masks_the_user_picks(tmp_path, first, second, choice):
    ones = with_masks(tmp_path, "{}.png", first)
    twos = {name: mask[:, ::-1] for name, mask in ones.items()}
    for n in range(6):
        save(tmp_path / second.format(n), twos[f"{n}.png"] > 0)
    with pytest.raises(Question, match=f"--mask-suffix {choice}"):
        read(tmp_path)
    with pytest.raises(Question, match="called _three"):
        read(tmp_path, mask_suffix="_three")
    assert_masks(read(tmp_path, mask_suffix=choice), twos)
    assert_masks(read(tmp_path, mask_suffix="union"), {n: ones[n] | twos[n] for n in ones})
    assert_masks(read(tmp_path, mask_suffix="each"), {n: ones[n] + 2 * twos[n] for n in ones})


def test_copies_with_a_suffix_are_not_masks(tmp_path):
    names = [f"{c}/{n}{end}.png" for c in "ab" for n in range(6) for end in ("", "_flipped")]
    assert read(photos(tmp_path, names)).info.counts == (12, 12)


def test_files_without_their_partner_are_named(tmp_path):
    truth = with_masks(tmp_path, count=8)
    (tmp_path / "images/2.png").unlink()
    (tmp_path / "masks/5.png").unlink()
    data = read(tmp_path)
    assert_masks(data, {name: truth[name] for name in truth if name[7] not in "25"})
    assert "1 mask with no image: masks/2.png" in said(data)
    assert "1 image with no mask: images/5.png" in said(data)


def test_labelme_shapes_are_drawn(tmp_path):
    shapes = [
        {"label": "pore", "shape_type": "rectangle", "points": [[10, 8], [2, 2]]},
        {"label": "crack", "shape_type": "polygon", "points": [[20, 2], [28, 2], [28, 6], [20, 6]]},
        {"label": "__ignore__", "shape_type": "circle", "points": [[16, 18], [19, 18]]},
    ]
    for n in range(4):
        save(tmp_path / f"{n}.png", photo(n))
        document = {
            "shapes": shapes,
            "imagePath": "..\\old name.png",
            "imageHeight": 24,
            "imageWidth": 32,
        }
        (tmp_path / f"{n}.json").write_text(json.dumps(document), encoding="utf-8")
    data = read(tmp_path)
    assert data.info.classes == ("background", "crack", "pore")
    mask = data.mask(0)
    assert (mask[2:9, 2:11] == 2).all()
    assert (mask[2:7, 20:29] == 1).all()
    assert (mask[18, 16], (mask == 2).sum(), (mask == 1).sum()) == (255, 63, 45)

    (tmp_path / "3.json").write_text('{"shapes": [', encoding="utf-8")
    with pytest.raises(Question, match=r"3\.json is damaged"):
        read(tmp_path)


def test_coco_polygons_and_run_lengths_are_drawn(tmp_path):
    photos(tmp_path, [f"JPEGImages/{n}.png" for n in range(4)])
    runs = [50, 4, 20, 3, 691]  # Down the columns: rows 2-5 of column 2, rows 2-4 of column 3.
    outlines = [[[2, 2, 9, 2, 9, 5, 2, 5]], {"counts": runs, "size": [24, 32]}]
    outlines.append({"counts": "b14d0Ood0", "size": [24, 32]})  # The same runs, packed.
    document = {
        "images": [
            {"id": n, "file_name": f"JPEGImages/{n}.png", "height": 24, "width": 32}
            for n in range(4)
        ],
        "categories": [{"id": 0, "name": "cell"}],
        "annotations": [
            {"image_id": n, "category_id": 0, "segmentation": o} for n, o in enumerate(outlines)
        ],
    }
    (tmp_path / "annotations.json").write_text(json.dumps(document), encoding="utf-8")
    truth = np.zeros((4, 24, 32), np.uint8)
    truth[0, 2:6, 2:10] = truth[1:3, 2:6, 2] = truth[1:3, 2:5, 3] = 1
    assert_masks(read(tmp_path), {f"JPEGImages/{n}.png": truth[n] for n in range(4)})


@pytest.mark.parametrize("top", ["", "export/"])
@pytest.mark.parametrize("make", [class_folders, with_masks])
def test_a_zip_is_the_same_as_its_folder(tmp_path, make, top):
    make(tmp_path / "set")
    assert (
        read(zipped(tmp_path / "set", tmp_path / "a.zip", top)).info.id
        == read(tmp_path / "set").info.id
    )


def test_a_zip_writes_nothing_outside(tmp_path, own_home):
    path = zipped(class_folders(tmp_path / "in/set"), tmp_path / "in/a.zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("../../benign/out.png", (tmp_path / "in/set/benign/0.png").read_bytes())
    before = set(tmp_path.rglob("*"))
    assert "benign/out.png" in read(path).names
    assert set(tmp_path.rglob("*")) == before
    assert not list(own_home.rglob("out.png"))


def test_clutter_is_never_a_class(tmp_path):
    clean = read(class_folders(tmp_path / "clean")).info.id
    messy = shutil.copytree(tmp_path / "clean", tmp_path / "messy")
    photos(messy, ["__MACOSX/benign/0.png", "benign/.ipynb_checkpoints/0.png"])
    for name in (".DS_Store", "benign/._0.png", "benign/Thumbs.db", "notes/read me.txt", "LICENSE"):
        (messy / name).parent.mkdir(exist_ok=True)
        (messy / name).write_bytes(b"no image")
    (messy / "notes/costs.csv").write_text("item,price\nslides,3\n", encoding="utf-8")
    assert read(messy).info.id == clean


def test_names_show_as_typed(tmp_path):
    classes = ("#1 [a] (b)", "tumeur bénigne", "肿瘤")
    class_folders(tmp_path / "set", "abc", each=3)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for folder, name in zip("abc", classes, strict=True):
            for n in range(3):
                split_accents = unicodedata.normalize("NFD", name)
                archive.write(tmp_path / f"set/{folder}/{n}.png", f"{split_accents}/图 {n}.png")
    data = read(tmp_path / "a.zip")
    assert data.info.classes == classes
    assert "tumeur bénigne/图 1.png" in data.names


def test_merged_sets_keep_their_splits_and_source(tmp_path):
    one = read(class_folders(tmp_path / "one"))
    class_folders(tmp_path / "two", ("malignant", "other"), first=50, grey=True)
    both = import_together(["one", str(tmp_path / "two")])
    assert both.info.classes == ("benign", "malignant", "other")
    assert both.info.counts == (8, 16, 8)
    assert both.column("source") == ["one"] * 16 + ["two"] * 16
    assert splits_of(one).items() <= {(n[4:], s) for n, s in splits_of(both).items()}
    assert "benign, other" in said(both)


def test_merged_masks_are_matched_by_class_name(tmp_path):
    ones, twos = with_masks(tmp_path / "a"), with_masks(tmp_path / "b", values=(0, 1), first=6)
    both = import_together([str(tmp_path / "a"), str(tmp_path / "b")])
    assert_masks(
        both, {f"a/{n}": m for n, m in ones.items()} | {f"b/{n}": m for n, m in twos.items()}
    )
    with pytest.raises(UserError, match="one task"):
        import_together([str(tmp_path / "a"), str(class_folders(tmp_path / "c"))])


def test_another_set_is_matched_by_class_name(tmp_path):
    info = read(class_folders(tmp_path / "old", "abc"), rename={"a": "low", "b": "low"}).info
    new = import_like(
        str(class_folders(tmp_path / "new", "bc", first=90, size=(50, 50), grey=True)), info
    )
    assert new.images.shape == (16, 24, 32, 3)
    assert new.labels[new.indices("test")].tolist() == [0] * 8 + [1] * 8
    assert (new.info.classes, new.info.mean, said(new).count("training")) == (
        info.classes,
        info.mean,
        0,
    )
    with pytest.raises(UserError, match="does not know the class d"):
        import_like(str(class_folders(tmp_path / "odd", "cd")), info)
    assert "among the model's training images" in said(import_like(str(tmp_path / "old"), info))


def test_another_set_of_left_out_classes_alone(tmp_path):
    info = read(class_folders(tmp_path / "old", "abcd"), leave_out=("c", "d")).info
    with pytest.raises(UserError, match="left out: c, d"):
        import_like(str(class_folders(tmp_path / "new", "cd")), info)


def test_another_set_of_one_class_can_be_scored(tmp_path):
    info = read(class_folders(tmp_path / "old")).info
    new = import_like(str(class_folders(tmp_path / "new", ["malignant"], first=50)), info)
    assert new.labels.tolist() == [1] * 8


def test_another_set_is_scored_on_its_own_test_split(tmp_path):
    old = read(class_folders(tmp_path / "old"))
    class_folders(tmp_path / "new/train", first=50)
    class_folders(tmp_path / "new/test", each=2, first=90)
    assert len(import_like(str(tmp_path / "new"), old.info)) == 4
    again = import_like("old", old.info)
    np.testing.assert_array_equal(again.images, old.images[old.indices("test")])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "holds no images"),
        (["a/1.png", "a/2.png"], "only one class"),
        (["a/1.png", "b/1.png"], "at least two"),
    ],
)
def test_too_little_data_gets_a_message(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        read(photos(tmp_path, names))


def test_a_wrong_path_or_broken_zip_gets_a_message(tmp_path):
    with pytest.raises(UserError, match="no file, folder or data set"):
        read(tmp_path / "nowhere")
    (tmp_path / "a.zip").write_bytes(b"PK\3\4 and no more")
    with pytest.raises(UserError, match=r"a\.zip: it is damaged"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("limit", "source"),
    [("FILES", "set"), ("FILES", "a.zip"), ("UNPACKED_BYTES", "a.zip"), ("PIXELS", "set")],
)
def test_limits_are_named(tmp_path, monkeypatch, limit, source):
    zipped(class_folders(tmp_path / "set"), tmp_path / "a.zip")
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(UserError, match=r"limit (is|of) 10\b"):
        read(tmp_path / source)


def test_class_folders_repeated_inside_a_wrapper(tmp_path):
    shutil.copytree(class_folders(tmp_path / "set"), tmp_path / "again")
    (tmp_path / "again").rename(tmp_path / "set/again")
    data = read(tmp_path / "set")
    assert (data.info.classes, len(set(data.groups))) == (("benign", "malignant"), 16)


@pytest.mark.parametrize("folder", ["to predict", "test/unknown", "test"])
def test_a_folder_of_unlabelled_images_is_no_class(tmp_path, folder):
    class_folders(tmp_path / "train")
    data = read(photos(tmp_path, [f"{folder}/x{n}.png" for n in range(4)], first=50))
    assert (data.info.counts, data.info.splits["test"]) == ((8, 8), 2)
    assert "4 images with no class folder" in said(data)


def test_files_of_an_unknown_kind_are_not_passed_over_in_silence(tmp_path):
    (class_folders(tmp_path) / "benign/phone.heic").write_bytes(b"x")
    assert "benign/phone.heic" in said(read(tmp_path))


@pytest.mark.parametrize(
    ("image", "first", "second", "choices"),
    [
        ("images/{}_eye.png", "mask/{}_eye_mask.png", "manual/{}_manual1.png", {"_mask", "manual"}),
        ("img/a_{}_left.png", "gt/a_{}_gt_ids.png", "gt/a_{}_gt_hue.png", {"gt_ids", "gt_hue"}),
        (
            "case{0}/case{0}.png",
            "case{0}/case{0}_a/case{0}_a.png",
            "case{0}/case{0}_b/case{0}_b.png",
            {"_a", "_b"},
        ),
    ],
)
def test_a_second_set_of_masks_is_seen_however_it_is_named(tmp_path, image, first, second, choices):
    with_masks(tmp_path, image, first)
    truth = with_masks(tmp_path, image, second)
    with pytest.raises(Question) as asked:
        read(tmp_path)
    assert set(asked.value.choices) == choices | {"union", "each"}
    assert_masks(read(tmp_path, mask_suffix=max(choices)), truth)


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_text_list_gives_labels_and_a_note_does_not(tmp_path, gap):
    labels = {f"pics/{n}.png": "ab"[n % 2] for n in range(12)}
    photos(tmp_path, labels)
    (tmp_path / "readme.txt").write_text("Taken in May, by two people.\nDo not share.")
    (tmp_path / "list.txt").write_text("\n".join(map(gap.join, labels.items())))
    assert labels_of(read(tmp_path)) == labels


def test_the_class_may_be_a_word_in_a_numbered_folders_name(tmp_path):
    kinds = ("negative", "positive")
    labels = {
        f"patient{n // 2}/study{n % 3}_{kinds[n // 2 % 2]}/image{n % 2}.png": kinds[n // 2 % 2]
        for n in range(24)
    }
    assert labels_of(read(photos(tmp_path, labels))) == labels


def test_a_stack_is_paired_with_its_stack_of_masks(tmp_path):
    masks = np.stack([regions(n) for n in range(8)]).astype(np.uint8)
    stacks = {
        "train-volume": np.stack([photo(n, grey=True) for n in range(8)]),
        "train-labels": masks * 255,
        "test-volume": np.stack([photo(n, grey=True) for n in range(8, 16)]),
    }
    for name, pages in stacks.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", pages)
    data = read(tmp_path)
    assert np.array_equal([data.mask(i) for i in range(len(data))], masks)
    assert "test-volume.tif" in said(data)
