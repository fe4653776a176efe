"""Learning curves, side by side."""

from collections.abc import Sequence

import streamlit as st

from paretoscope.app.figures.lines import learning
from paretoscope.app.widgets.chart import chart
from paretoscope.engine.search.objectives import METRICS
from paretoscope.engine.training.curves import Curve


def learning_curves(curves: Sequence[Curve], metric: str, key: str, across: str = "steps") -> None:
    titles = {
        "loss": "Training loss",
        "validation_loss": "Validation loss",
        "score": f"Validation {METRICS[metric]}",
    }
    points = [point for curve in curves for point in curve.points]
    if known := {n: t for n, t in titles.items() if any(getattr(p, n) is not None for p in points)}:
        chart(learning(curves, known, across), f"curves_{key}")
    else:
        st.caption("There is no learning curve: none was recorded when this was trained.")
