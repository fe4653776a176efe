"""What a data set holds, shown so that a misreading is seen before any training."""

import streamlit as st

from paretoscope.app.figures.balance import class_balance
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.text import plain
from paretoscope.engine.data import summary
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.pictures import Picture, enlarged, gallery

_TILE = {"classify": 96, "segment": 190}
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
        chart(class_balance(info), "class_balance")
        if info.task == "segment":
            st.caption("The first class is left clear in the pictures. Stripes mean unlabelled.")
        if any(name.isdecimal() or name.startswith("#") for name in info.classes[1:]):
            st.caption("On Data, you can give the classes names of your own.")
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
