"""The published methods, each with its paper and an example."""

import streamlit as st

from paretoscope.app.widgets.search_form import start_search
from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.settings import Settings


def method_gallery() -> None:
    st.header("Five published methods", anchor=False)
    chosen = None
    for (name, method), column in zip(PUBLISHED.items(), st.columns(len(PUBLISHED)), strict=True):
        assert method.published
        paper, example = method.published.paper, method.published.example
        with column.container(border=True, height="stretch", gap="xsmall"):
            st.markdown(f"**{method.title}**  \n:small[{method.description}]")
            st.caption(f"Paper: *{paper.name}*, {paper.subject}.")
            st.space("stretch")
            if st.button(
                "Try it",
                key=f"try_{name}",
                width="stretch",
                help=f"{example.minutes:g} min on the sample {example.data}",
            ):
                chosen = example.data, Settings(method=name, minutes=example.minutes)
    if chosen:
        start_search(*chosen)
