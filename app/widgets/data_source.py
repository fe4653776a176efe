"""Choosing the files to read on the Data page, and answering what import asks about them."""

from dataclasses import dataclass, field

import streamlit as st

from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar
from paretoscope.engine.data import uploads
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.editing import changed
from paretoscope.engine.data.importing import import_together
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError


@dataclass
class Draft:
    """The data that is being looked at, with each step of the user's changes."""

    sources: tuple[str, ...]
    steps: list[DataOptions] = field(default_factory=lambda: [DataOptions()])
    id: str | None = None
    """Of the set that the last step gave, so that a click need not list the files again."""

    def change(self, options: DataOptions) -> None:
        if options != self.steps[-1]:
            self.steps.append(options)
            self.id = None
        st.rerun()

    def set(self, **fields: object) -> None:
        self.change(changed(self.steps[-1], **fields))


def begin(draft: Draft) -> None:
    st.session_state["data_draft"] = draft


def source_field() -> Draft | None:
    if source := st.session_state.pop("data_source", None):
        begin(Draft((source,)))
    if "data_draft" in st.session_state:
        draft: Draft = st.session_state["data_draft"]
        return draft
    st.markdown(
        "Bring your images as they are: **a folder for each class**, images with **a table of "
        "labels**, or images with **masks** or outlines. They stay on this computer."
    )
    by_path, by_upload = st.columns(2, gap="large")
    with by_path, st.form("data_path", border=False):
        path = st.text_input(
            "Path of a folder, zip or npz", help="The quickest way for large sets."
        )
        if st.form_submit_button("Read the images", type="primary") and path.strip():
            begin(Draft((path,)))
            st.rerun()
    with by_upload:
        whole = st.radio("Or upload", ("A folder", "A zip or npz"), horizontal=True) == "A folder"
        with st.form("data_upload", border=False):
            if whole:
                files = st.file_uploader(
                    "Folder", accept_multiple_files="directory", label_visibility="collapsed"
                )
            else:
                one = st.file_uploader("File", ["zip", "npz"], label_visibility="collapsed")
                files = [one] if one else []
            if st.form_submit_button("Read the upload") and files:
                with friendly_errors():
                    begin(Draft((uploads.receive([(file.name, file) for file in files]),)))
                    st.rerun()
    return None


def read(draft: Draft) -> DataSet | None:
    """The draft's data set, or None with the question or fault shown."""
    with st.container(horizontal=True):
        if st.button("Other images", icon=":material/arrow_back:"):
            del st.session_state["data_draft"]
            st.rerun()
        if len(draft.steps) > 1 and st.button("Undo", icon=":material/undo:"):
            draft.steps.pop()
            draft.id = None
            st.rerun()
    try:
        if draft.id:
            return DataSet.open(draft.id)
        with progress_bar() as progress:
            data = import_together(draft.sources, draft.steps[-1], progress, keep=False)
    except Question as question:
        _ask(question, draft)
    except UserError as error:
        draft.id = None
        st.error(plain(str(error)))
        _hints(draft)
    else:
        draft.id = data.info.id
        return data
    return None


def _ask(question: Question, draft: Draft) -> None:
    with st.form("data_question"):
        st.markdown(plain(question.text))
        choice = st.radio(
            "Answer",
            question.choices,
            index=0 if len(question.choices) == 1 else None,
            format_func=lambda value: "Yes" if value == "true" else plain(value),
            captions=[plain(meaning) for meaning in question.choices.values()],
            label_visibility="collapsed",
        )
        if st.form_submit_button("Go on", type="primary") and choice:
            draft.change(question.answered(draft.steps[-1], choice))


def _hints(draft: Draft) -> None:
    options = draft.steps[-1]
    with st.expander("Say where things are"), st.form("data_hints", border=False):
        tasks = {None: "Work it out", "classify": "Classify", "segment": "Segment"}
        fields = {
            "task": st.selectbox("Task", tasks, list(tasks).index(options.task), tasks.__getitem__),
            "masks": st.text_input("Folder of the masks (--masks)", options.masks),
            "mask_suffix": st.text_input(
                "How masks' names end (--mask-suffix)", options.mask_suffix
            ),
            "table": st.text_input("Path of the label table (--table)", options.table),
            "label_column": st.text_input(
                "Column of the labels (--label-column)", options.label_column
            ),
            "group_column": st.text_input(
                "Column of the patients, or none (--group-column)", options.group_column
            ),
        }
        if st.form_submit_button("Try again"):
            draft.set(**{name: value or None for name, value in fields.items()})
