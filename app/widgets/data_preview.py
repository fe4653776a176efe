"""What a data set holds, shown so that a misreading is seen before any training."""

import plotly.graph_objects as go
import streamlit as st

from paretoscope.app.figures.style import as_text
from paretoscope.app.widgets.text import plain
from paretoscope.engine.data import summary
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.pictures import Picture, class_colour, enlarged, gallery

_TILE = {"classify": 96, "segment": 230}
"""The width at which an image is shown."""


def preview(data: DataSet) -> None:
    info = data.info
    st.markdown(f"**{plain(summary.headline(info))}** {plain(summary.details(info))}")
    for finding in info.findings:
        if finding.level == "warning":
            st.warning(plain(finding.message))
    pictures, balance = st.columns([3, 2], gap="medium")
    with pictures, st.container(horizontal=True):
        for picture, caption in _gallery(info.id):
            st.image(picture, plain(caption), width=_TILE[info.task], output_format="PNG")
    with balance:
        st.plotly_chart(_balance(info), config={"displayModeBar": False, "staticPlot": True})
        if info.task == "segment":
            st.caption("The first class is left clear in the pictures. Stripes mean unlabelled.")
    if notes := [finding.message for finding in info.findings if finding.level == "info"]:
        st.info("\n\n".join(map(plain, notes)))
    if info.credit:
        st.caption(plain(info.credit))


@st.cache_data(max_entries=8, show_spinner=False)
def _gallery(id: str) -> list[tuple[Picture, str]]:
    data = DataSet.open(id)
    tile = _TILE[data.info.task]
    shown = gallery(data, 15 if data.info.task == "classify" else 4)
    return [(enlarged(picture, tile), caption) for picture, caption in shown]


def _balance(info: DataInfo) -> go.Figure:
    rows = list(range(len(info.classes)))
    segmenting = info.task == "segment"
    bars = go.Bar(
        x=info.counts,
        y=rows,
        orientation="h",
        marker_color=[class_colour(n) for n in rows] if segmenting else class_colour(5),
        text=[f"{n / sum(info.counts):.1%}" if segmenting else f"{n:,}" for n in info.counts],
        textposition="outside",
        cliponaxis=False,
    )
    names = [as_text(name) for name in info.classes]
    return go.Figure(bars).update_layout(
        title={"text": "Share of the area" if segmenting else "Images a class", "font_size": 14},
        height=60 + 30 * len(rows),
        margin={"l": 0, "r": 50, "t": 40, "b": 0},
        xaxis={"visible": False},
        yaxis={"tickvals": rows, "ticktext": names, "autorange": "reversed", "showgrid": False},
    )
