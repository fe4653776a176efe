"""The pages, and the run and model that follow the user between them and through a reload."""

from importlib.resources import files
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

PAGES = {
    "home": ("Home", "home"),
    "data": ("Data", "photo_library"),
    "new_search": ("New search", "add_circle"),
    "monitor": ("Monitor", "3d_rotation"),
    "choose": ("Choose", "tune"),
    "inspect_model": ("Inspect", "visibility"),
    "predict": ("Predict", "play_circle"),
    "export": ("Export", "download"),
    "present": ("Present", "co_present"),
    "compare": ("Compare", "stacked_line_chart"),
    "lab": ("Algorithm lab", "science"),
}


def page(name: str) -> StreamlitPage:
    title, icon = PAGES[name]
    script = Path(str(files("paretoscope.pages"))) / f"{name}.py"
    path = title.lower().replace(" ", "-")
    return st.Page(script, title=title, icon=f":material/{icon}:", url_path=path)


def recall(name: str) -> int | None:
    """The id of the chosen `run` or `model`: from this visit, or else from the address."""
    typed = st.query_params.get(name, "")
    from_address = int(typed) if typed.isdecimal() and len(typed) < 19 else None
    chosen: int | None = st.session_state.get(f"chosen_{name}", from_address)
    return chosen


def remember(name: str, chosen: int) -> None:
    st.session_state[f"chosen_{name}"] = chosen
    if st.query_params.get(name) != str(chosen):
        st.query_params[name] = str(chosen)


def go(name: str, **chosen: int) -> NoReturn:
    for kind, value in chosen.items():
        remember(kind, value)
    st.switch_page(page(name))
