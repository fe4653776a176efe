"""The stored data sets on the Data page: to add to, open, merge or delete."""

import streamlit as st

from paretoscope.app.widgets.data_source import Draft, begin
from paretoscope.app.widgets.navigation import go
from paretoscope.app.widgets.text import friendly_errors, plain
from paretoscope.engine.data import catalog, summary
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.runs import remove_data


def saving(info: DataInfo) -> None:
    st.space("stretch")
    name = st.text_input("Name", info.name, width=240, key=f"name {info.id}")
    save, search = st.button("Save"), st.button("Save and search on it", type="primary")
    if save or search:
        st.session_state["data_id"] = catalog.keep(info.id, name.strip() or None).id
        del st.session_state["data_draft"]
        go("new_search" if search else "data")


def shelf() -> None:
    if not (sets := catalog.imported()):
        return
    st.subheader("Stored data sets")
    for info in sets:
        with st.container(horizontal=True, border=True, vertical_alignment="center"):
            st.markdown(f"**{plain(info.name)}**  \n{summary.headline(info)}", width="stretch")
            draft = Draft(info.sources, [info.options], info.id)
            st.button("Open", key=f"open {info.id}", on_click=begin, args=(draft,))
            with st.popover("Delete"):
                _delete(info)
    if len(sets) > 1:
        names = {info.id: info.name for info in sets}
        with st.form("data_merge", border=False):
            chosen = st.multiselect(
                "Merge sets",
                names,
                format_func=names.__getitem__,
                help="Classes are matched by name. Each image keeps its split and its source.",
            )
            if st.form_submit_button("Merge") and len(chosen) > 1:
                begin(Draft(tuple(chosen)))
                st.rerun()


def _delete(info: DataInfo) -> None:
    st.markdown(f"Delete the stored copy of **{plain(info.name)}**? Your own files stay.")
    if st.button("Yes, delete it", key=f"delete {info.id}"):
        with friendly_errors():
            remove_data(info.id)
            st.rerun()
