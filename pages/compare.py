"""Compare: the fronts, the progress and the learning curves of runs on one data set."""

import streamlit as st

from paretoscope.app.figures import comparison
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.curves import learning_curves
from paretoscope.app.widgets.runs import chosen_run, needs_models
from paretoscope.app.widgets.text import plain, table
from paretoscope.engine.results.comparing import compare
from paretoscope.engine.results.reading import read_runs
from paretoscope.engine.search.objectives import OBJECTIVES, in_words

MOST = 8

run = chosen_run("Compare runs")
st.title("Compare runs")
needs_models(run)

others = {
    each.id: each
    for each in read_runs()
    if each.info.id == run.info.id and each.id != run.id and each.models
}
if not others:
    st.info(
        plain(
            f"Run {run.id} is the only one with models on {run.info.name}. Search these images "
            "with another method, or train baselines on Monitor, and they will appear here."
        )
    )
left, right = st.columns([4, 1])
chosen = left.multiselect(
    f"Beside run {run.id}",
    others,
    sorted(others, key=lambda key: others[key].settings.beside != run.id)[:4],
    format_func=lambda key: f"Run {key}: {others[key].settings.title}",
    max_selections=MOST - 1,
)
cost = right.selectbox("Cost", ("flops", "params"), format_func=lambda key: OBJECTIVES[key].title)
result = compare([run, *(others[key] for key in chosen)], cost)
for caveat in result.caveats:
    st.warning(caveat)

left, right = st.columns(2)
with left:
    st.subheader("Fronts", anchor=False)
    chart(comparison.fronts(result.entries, cost), "compared_fronts")
with right:
    st.subheader("Ground covered over time", anchor=False, help="On one scale for all the runs.")
    chart(comparison.covered(result.entries), "compared_volumes")
table(
    ("Run", "Models", "Seconds", "Best on validation", "At", "Ground covered"),
    (
        (
            entry.label,
            str(len(entry.run.models)),
            f"{entry.run.row.elapsed:.0f}",
            entry.front[0].score,
            in_words(cost, entry.front[0].objectives[cost]),
            f"{entry.covered[-1][1]:.1%}",
        )
        for entry in result.entries
    ),
)

st.subheader("Learning curves", anchor=False)
st.caption(
    "Of each method's own pick, or else its most accurate model. Methods differ in their loss and "
    "batch, so the validation score over seconds is what compares best."
)
across = st.segmented_control("Across", ("seconds", "steps"), default="seconds", required=True)
curves = [curve for entry in result.entries for curve in entry.curves]
learning_curves(curves, result.metric, "compared", across)
