"""Showing small images without blurring them."""

from collections.abc import Iterable, Sequence

import streamlit as st

from paretoscope.app.widgets.text import plain
from paretoscope.engine.data.pictures import Picture, class_colour, enlarged


def show(picture: Picture, side: int, caption: str | None = None, fill: bool = False) -> None:
    image, text = enlarged(picture, side), caption and plain(caption)
    st.image(image, text, "stretch" if fill else side, output_format="PNG")


def strip(title: str, pictures: Iterable[Picture], side: int = 68) -> None:
    st.caption(plain(title))
    with st.container(horizontal=True, gap="xsmall"):
        for picture in pictures:
            show(picture, side)


def swatches(classes: Sequence[str]) -> None:
    """The key to overlays."""
    tinted = (
        f':color[■]{{foreground="{class_colour(number)}"}} {plain(name)}'
        for number, name in enumerate(classes)
        if number
    )
    st.caption(f"{' '.join(tinted)} · left clear: {plain(classes[0])}")
