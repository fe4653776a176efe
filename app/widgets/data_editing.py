"""The Data page's questions and controls for a set that has been read."""

import streamlit as st

from paretoscope.app.widgets.data_source import Draft, hints
from paretoscope.app.widgets.text import plain
from paretoscope.engine.data.crop import EDGES, Crop
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.editing import (
    against_the_rest,
    class_names,
    is_from_files,
    with_classes,
)
from paretoscope.engine.data.info import SPLITS, DataInfo, Grouping, some
from paretoscope.engine.data.options import NONE

_MOST_LISTED = 2000
"""More names than this make a list too slow to pick from."""


def questions(info: DataInfo, draft: Draft) -> None:
    """What only the user can know, and what is asked of every set."""
    if is_from_files(info):
        _groups(info, draft)
    names = class_names(info)
    unmarked = next(iter(names))
    if info.task == "segment" and unmarked in ("0", "background"):
        answers = (
            "Yes, it is a class like the others",
            "No, only some strokes or regions were labelled",
        )
        now = answers[names[unmarked] is None]
        with st.container(border=True):
            answer = st.radio(
                "**Is the unmarked area background?**",
                answers,
                answers.index(now),
                key=f"unmarked {info.id}",
            )
        if answer != now:
            del st.session_state[f"unmarked {info.id}"]
            draft.change(
                with_classes(info, names | {unmarked: None if names[unmarked] else unmarked})
            )


def _described(grouping: Grouping) -> str:
    where = f"the column {grouping.column}" if grouping.column else "the file names"
    return f"Yes, as {where} show{'s' if grouping.column else ''}: {grouping.groups:,} groups"


def _groups(info: DataInfo, draft: Draft) -> None:
    known = list(dict.fromkeys(filter(None, (info.grouping, *info.proposed_groupings))))
    answers = [*map(_described, known), "Yes, and I will say how", "No, each is of a different one"]
    captions = [some(grouping.example) for grouping in known] + ["", ""]
    now = 0 if info.grouping else len(answers) - 1
    if not info.grouping and info.options.group_column != NONE and info.patients:
        answers[-1] = f"Yes, as the DICOM files show: {info.patients:,} patients"
    key = f"groups {info.id} {len(draft.steps)}"
    with st.container(border=True):
        place = st.radio(
            "**Do several images come from one patient or specimen?**",
            range(len(answers)),
            now,
            lambda n: plain(answers[n]),
            key=key,
            captions=[plain(caption) for caption in captions],
            help="If they do, they must stay in one split, or the scores will be too good.",
        )
        if place == len(known):
            _other_groups(info, draft)
        elif place != now:
            del st.session_state[key]
            if place < len(known):
                draft.set(group_column=known[place].column, group_pattern=known[place].pattern)
            draft.set(group_column=None if info.patients else NONE, group_pattern=None)


def _other_groups(info: DataInfo, draft: Draft) -> None:
    with st.form("data_groups", border=False):
        column = st.selectbox("A column names them", info.columns, None) if info.columns else None
        pattern = st.text_input(
            "The file names show them, as in",
            placeholder="scan_{group}_*",
            help="Write `{group}` for the patient, `*` for any text and `?` for one character.",
        )
        if st.form_submit_button("Group them") and (column or pattern):
            draft.set(group_column=column, group_pattern=None if column else pattern)


def controls(data: DataSet, draft: Draft) -> None:
    with st.expander("Rename, merge or leave out classes"):
        _classes(data.info, draft)
    if len(draft.sources) == 1:
        with st.expander("Crop, image size and pixel size"):
            _frame(data.info, draft)
    with st.expander("Move images between splits"):
        _splits(data, draft)
    if is_from_files(data.info):
        hints(draft)


def _classes(info: DataInfo, draft: Draft) -> None:
    st.caption("Give classes one name to merge them.")
    with st.form(f"classes {info.id}", border=False):
        names, grid = {}, st.container(horizontal=True, gap="medium")
        for label, name in class_names(info).items():
            with grid.container(horizontal=True, vertical_alignment="bottom", width=290):
                typed = st.text_input(
                    plain(label), name or label, width=200, key=f"name {info.id} {label}"
                )
                used = st.checkbox("Use", name is not None, key=f"use {info.id} {label}")
                names[label] = typed if used else None
        if st.form_submit_button("Change the classes"):
            draft.change(with_classes(info, names))
    if len(info.classes) > 2:
        with st.form(f"foreground {info.id}", border=False):
            found = st.selectbox(
                "Or find one class against all the rest", info.classes, None, width=300
            )
            if st.form_submit_button("Find only this") and found:
                draft.change(against_the_rest(info, found))


def _frame(info: DataInfo, draft: Draft) -> None:
    options, crop = draft.steps[-1], info.reading.crop or Crop()
    height, width = crop.frame or info.file_sizes[-1]
    rows, columns = crop.window((height, width), info.name)
    now = dict(
        zip(
            EDGES,
            (rows.start, height - rows.stop, columns.start, width - columns.stop),
            strict=True,
        )
    )
    with st.form(f"frame {info.id}", border=False):
        cuts = {
            edge: place.number_input(f"Pixels off the {edge}", 0, 999_999, now[edge])
            for edge, place in zip(EDGES, st.columns(4), strict=True)
        }
        scales, sizes, from_column, _ = st.columns(4)
        fields: dict[str, object] = {}
        if info.task == "classify":
            fields["image_size"] = sizes.number_input(
                "Image size (longer side)",
                8,
                1024,
                options.image_size,
                placeholder=str(max(info.size)),
                help="Larger images show more detail and train more slowly.",
            )
        fields["pixel_size"] = scales.number_input(
            "Micrometres a pixel",
            1e-6,
            None,
            options.pixel_size,
            format="%g",
            placeholder="As the files say",
        )
        if info.columns and (
            column := from_column.selectbox("Pixel size from a column", info.columns, None)
        ):
            fields["pixel_size_column"] = column
        if st.form_submit_button("Apply"):
            if cuts != now:
                fields["crop"] = str(Crop.model_validate(cuts)) or NONE
            draft.set(**fields)


def _splits(data: DataSet, draft: Draft) -> None:
    titles = {"train": "Training", "val": "Validation", "test": "Test"}
    listing, moving = st.columns(2, gap="medium")
    table = {"Image": data.names, "Split": [titles[data.split(i)] for i in range(len(data))]}
    listing.dataframe(table, height=280)
    with moving, st.form(f"move {data.info.id}", border=False):
        names = st.multiselect(
            "Images to move",
            data.names[:_MOST_LISTED],
            accept_new_options=True,
            help="Pick or type names; `*` stands for any text. An image takes its group along.",
        )
        split = st.radio("To", SPLITS, format_func=titles.__getitem__, horizontal=True)
        if st.form_submit_button("Move") and names:
            earlier = {name: to for name, to in draft.steps[-1].move.items() if name not in names}
            draft.set(move=earlier | dict.fromkeys(names, split))
