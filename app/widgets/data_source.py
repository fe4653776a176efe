"""Choosing the files to read on the Data page, and answering what import asks about them."""

from dataclasses import dataclass, field

import streamlit as st

from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar
from paretoscope.engine.data import uploads
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.editing import changed
from paretoscope.engine.data.importing import import_together
from paretoscope.engine.data.options import DataOptions, flag
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError

_TYPED = {
    "masks": "Folder of the masks",
    "mask_suffix": "How masks' names end",
    "table": "Path of the label table",
    "label_column": "Column of the labels",
    "split_column": "Column of the splits, or none",
    "group_column": "Column of the patients, or none",
}
_CHOSEN = {
    "task": ("Task", ("classify", "segment")),
    "mask_values": ("Mask values stand for", ("classes", "objects")),
    "mask_orientation": ("Masks fit the photographs", ("upright", "stored")),
    "leaked_copies": ("Copies of held-out images", ("drop", "keep")),
}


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


def way_back(draft: Draft) -> None:
    if st.button("Other images"):
        del st.session_state["data_draft"]
        st.rerun()
    if len(draft.steps) > 1 and st.button("Undo"):
        draft.steps.pop()
        draft.id = None
        st.rerun()


def read(draft: Draft) -> DataSet | None:
    """The draft's data set, or None with the question or fault shown."""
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
        hints(draft)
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


def hints(draft: Draft) -> None:
    """The options that import settles by itself, or by a question, when it can."""
    options, fields = draft.steps[-1], dict[str, object]()
    with st.expander("Read the files another way"), st.form("data_hints", border=False):
        left, right = st.columns(2)
        for name, title in _TYPED.items():
            typed = left.text_input(f"{title} ({flag(name)})", getattr(options, name) or "")
            fields[name] = typed.strip() or None
        for name, (title, choices) in _CHOSEN.items():
            now = getattr(options, name)
            fields[name] = right.selectbox(
                f"{title} ({flag(name)})",
                choices,
                choices.index(now) if now else None,
                placeholder="Work it out",
                help=DataOptions.model_fields[name].description,
            )
        fields["split_seed"] = right.number_input(
            "Seed of the splits", 0, 9999, options.split_seed % 10_000
        )
        if st.form_submit_button("Read them again"):
            draft.set(**fields)
