import pytest
from data.making import labels_of, photos, read, said, splits_of
from openpyxl import Workbook

from paretoscope.engine.data.importing import import_like
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError

NAMES = [f"{n:03}" for n in range(1, 13)]
ROWS = [[f"{name}.png", str(n % 2)] for n, name in enumerate(NAMES)]
TRUTH = {f"images/{file}": label for file, label in ROWS}
HEADER = ["file", "label"]


@pytest.fixture
def root(tmp_path):
    return photos(tmp_path, TRUTH)


def text(rows, between=",", end="\n"):
    return "".join(between.join(row) + end for row in rows)


def table(root, content, name="labels.csv"):
    (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


SAVED_AS = {
    "semicolons": text([HEADER, *ROWS], ";"),
    "tabs": text([HEADER, *ROWS], "\t"),
    "byte order mark and CRLF": "\ufeff" + text([HEADER, *ROWS], end="\r\n"),
    "CR alone": text([HEADER, *ROWS], end="\r"),
    "stray spaces": text([HEADER, *ROWS], " , ", "\xa0\n"),
    "quoted": text([[f'"{cell}"' for cell in row] for row in [HEADER, *ROWS]], ", "),
    "empty rows and columns": text([[], HEADER, ["", ""], *ROWS, []], end=",,\n"),
    "a title": text([["Study 4, spring"], [], HEADER, *ROWS], ";"),
    "a title of two cells": text([["Exported", "2020-01-01"], HEADER, *ROWS]),
    "a separator hint": "sep=;\n" + text([HEADER, *ROWS], ";"),
    "no header": text(ROWS),
    "no extensions": text([HEADER, *([file[:3], label] for file, label in ROWS)]),
    "zeros lost": text([HEADER, *([str(int(file[:3])), label] for file, label in ROWS)]),
    "other extension": text([HEADER, *([file[:3] + ".JPG", label] for file, label in ROWS)]),
    "backslashes": text([HEADER, *([f"C:\\data\\images\\{f}", label] for f, label in ROWS)]),
    "1.0 for 1": text([HEADER, *([f, x + ".0" * (n % 3 == 0)] for n, (f, x) in enumerate(ROWS))]),
    "other order": text([row[::-1] for row in [HEADER, *ROWS[::-1]]]),
    "a row twice": text([HEADER, *ROWS, ROWS[0]]),
    "the header twice": text([HEADER, *ROWS[:5], HEADER, *ROWS[5:]]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_saved_another_way_gives_the_same_data_set(root, way):
    clean = read(table(root, text([HEADER, *ROWS])))
    assert labels_of(clean) == TRUTH
    other = read(table(root, SAVED_AS[way]))
    assert other.info.id == clean.info.id
    assert not [finding for finding in other.info.findings if finding.level == "warning"]


def test_a_workbook(root):
    book = Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet("cases")
    for row in [["Cases"], [], HEADER, *([int(file[:3]), float(label)] for file, label in ROWS)]:
        sheet.append(row)
    book.save(root / "labels.xlsx")
    assert labels_of(read(root)) == TRUTH


def test_row_numbers_are_not_taken_for_names(root):
    rows = [[str(n + 1), str(int(file[:3])), label] for n, (file, label) in enumerate(ROWS[::-1])]
    assert labels_of(read(table(root, text([["", "image_id", "label"], *rows])))) == TRUTH


def test_cells_are_text(root):
    rows = [[file, ("None", "NA", "007")[n % 3]] for n, (file, _) in enumerate(ROWS)]
    assert read(table(root, text([HEADER, *rows]))).info.classes == ("007", "NA", "None")


def test_labels_that_differ_in_case_are_one(root):
    rows = [
        [file, "Benign" if n == 0 else ("benign", "other")[n % 2]]
        for n, (file, _) in enumerate(ROWS)
    ]
    data = read(table(root, text([HEADER, *rows])))
    assert data.info.classes == ("benign", "other")
    assert "'Benign' was read as 'benign'" in said(data)


def test_several_possible_labels_are_listed(root):
    rows = [[*row, "AB"[n // 6]] for n, row in enumerate(ROWS)]
    table(root, text([["file", "grade", "scanner"], *rows]))
    with pytest.raises(Question) as asked:
        read(root)
    assert list(asked.value.choices) == ["grade", "scanner"]
    with pytest.raises(UserError, match=r"no column 'stage'.*grade, scanner"):
        read(root, label_column="stage")
    data = read(root, label_column="Grade")
    assert labels_of(data) == TRUTH
    assert data.column("scanner") == ["A"] * 6 + ["B"] * 6
    assert labels_of(import_like(str(root), data.info)) == TRUTH


def test_one_hot_columns(root):
    rows = [[file, f"{1 - int(label)}.0", f"{label}.0"] for file, label in ROWS]
    data = read(table(root, text([["image", "MEL", "NV"], *rows])))
    assert labels_of(data) == {name: ("MEL", "NV")[int(label)] for name, label in TRUTH.items()}


def test_split_and_group_columns(root):
    rows = [[*row, "Test" if n > 9 else "train", f"p{n // 2}"] for n, row in enumerate(ROWS)]
    data = read(table(root, text([[*HEADER, "set", "Patient ID"], *rows])))
    splits = list(splits_of(data).values())
    assert splits[0::2] == splits[1::2]
    assert (splits[-2:], splits.count("test"), splits.count("val")) == (["test"] * 2, 2, 2)
    assert data.info.columns == ()


def test_a_table_a_split(tmp_path):
    photos(tmp_path, [f"{split}/{file}" for split in ("train", "test") for file, _ in ROWS])
    table(tmp_path, text([HEADER, *ROWS]), "train.csv")
    table(tmp_path, text([HEADER, *([file, str(1 - int(x))] for file, x in ROWS)]), "test.csv")
    labels = labels_of(read(tmp_path))
    assert (labels["train/001.png"], labels["test/001.png"]) == ("0", "1")


@pytest.mark.parametrize("name", ["P{}_{}.png", "P{}/{}.png"])
def test_one_row_a_patient(tmp_path, name):
    photos(tmp_path, [name.format(p, view) for p in range(1, 13) for view in "ab"])
    rows = [[f"P{p}", "xy"[p % 2]] for p in range(1, 13)]
    data = read(table(tmp_path, text([["who", "diagnosis"], *rows])))
    assert labels_of(data) == {name.format(p, v): "xy"[p % 2] for p in range(1, 13) for v in "ab"}
    assert (data.info.grouping.column, len(set(data.groups))) == ("who", 12)


@pytest.mark.parametrize("header", [[HEADER], []])
def test_the_unmatched_on_both_sides_are_counted(root, header):
    data = read(table(root, text([*header, ["098.png", "1"], *ROWS[3:], ["099.png", "0"]])))
    assert len(data) == 9
    assert "2 rows of a table: 098.png, 099.png, in labels.csv" in said(data)
    assert "3 images with no label in the table: images/001.png" in said(data)


def test_an_image_with_two_labels_is_reported(root):
    data = read(table(root, text([HEADER, *ROWS, ["001.png", "1"]])))
    assert "1 image with two labels: images/001.png" in said(data)
    assert "images/001.png" not in data.names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            text([HEADER, *ROWS, ["013.png", "bénin"]]).encode("cp1252"),
            "labels.csv is not in the UTF-8",
        ),
        (text([HEADER, *ROWS]).encode("utf-16"), "labels.csv is not in the UTF-8"),
        (text([["file", "note"], *([f, "ok"] for f, _ in ROWS)]), "No column of the table holds"),
        (text([[*HEADER, "split"], *([*row, "A"] for row in ROWS)]), "--split-column none"),
        (text([HEADER, ["a.png", "0"], ["b.png", "1"]]), "No column of labels.csv"),
        (
            text([HEADER, ["001.png", "mild", " early"], *ROWS[1:]]),
            "Line 2 of labels.csv has more cells",
        ),
        (text([HEADER, ["001.png", '"mild'], *ROWS[1:]]), "Line 2 of labels.csv opens a quotation"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(root, content, message):
    with pytest.raises(UserError, match=message):
        read(table(root, content))


def test_a_name_that_fits_two_images_is_not_guessed(tmp_path):
    photos(tmp_path, [f"{folder}/{file}" for folder in "ab" for file, _ in ROWS])
    with pytest.raises(UserError, match=r"could be a/001\.png, b/001\.png"):
        read(table(tmp_path, text([HEADER, *ROWS])))


def test_a_table_outside_the_folder(root):
    table(root, text([HEADER, *ROWS]))
    assert read(root / "images", table=str(root / "labels.csv")).info.counts == (6, 6)


def test_a_form_for_answers_gives_no_labels(root):
    table(root, text([HEADER, *ROWS[:8]]))
    table(root, text([HEADER, *([file, "0"] for file, _ in ROWS[8:])]), "sample_submission.csv")
    assert len(read(root)) == 8


def test_evaluation_takes_the_column_that_training_took(root):
    table(root, text([[*HEADER, "second opinion"], *([f, x, str(1 - int(x))] for f, x in ROWS)]))
    data = read(root, label_column="second opinion")
    assert labels_of(import_like(str(root), data.info)) == labels_of(data) != TRUTH
