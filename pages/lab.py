"""Algorithm lab: the strategies on test problems whose true fronts are known."""

import streamlit as st

from paretoscope.app.figures.lab import over_seeds, over_the_front, theta_by_generation
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar, table
from paretoscope.engine.lab.contest import Contest, compare
from paretoscope.engine.lab.problems import PROBLEMS
from paretoscope.engine.lab.settings import RANGES, LabSettings, title_of

st.title("Algorithm lab")
left, right = st.columns([5, 2], gap="medium")
with right:
    button = st.container()
    problem = st.radio(
        "Test problem",
        PROBLEMS,
        format_func=lambda name: PROBLEMS[name].title,
        captions=[each.summary for each in PROBLEMS.values()],
        key="lab_problem",
        persist_state="session",
    )
    contenders = st.pills(
        "Contenders",
        LabSettings.contenders,
        selection_mode="multi",
        wrap=True,
        default=LabSettings.contenders,
        format_func=title_of,
        help="All but NSGA-II are MOEA/D. Its penalty θ holds each member to its own direction. "
        "The paper's formula, as printed, grows with the population; the mean does not.",
        key="lab_contenders",
        persist_state="session",
    )
    with st.expander("Expert settings"):
        seeds, population, generations = (
            st.number_input(
                name.capitalize(),
                *RANGES[name],
                value=int(getattr(LabSettings, name)),
                key=f"lab_{name}",
                persist_state="session",
            )
            for name in ("seeds", "population", "generations")
        )
        fading = st.checkbox(
            "Fading mutation",
            help="MOEA/D mutates a child of generation g with probability 1/g, as in the paper. "
            "Otherwise it mutates every child, as NSGA-II does.",
            key="lab_fading",
            persist_state="session",
        )

place = left.container()
if button.button("Run the contenders", type="primary", width="stretch"):
    with place, friendly_errors(), progress_bar() as progress:
        settings = LabSettings(problem, tuple(contenders), seeds, population, generations, fading)
        st.session_state["lab_contest"] = compare(settings, progress)

contest: Contest | None = st.session_state.get("lab_contest")
if contest is None:
    left.info(
        "Try the search strategies on a problem whose best answers are known. No network is "
        "trained, so each run takes a few seconds. Press **Run the contenders**."
    )
    st.stop()

standings = {standing.title: standing for standing in contest.standings}
with left:
    st.success(plain(contest.summary))
    shown = st.pills(
        "What was found by",
        standings,
        default=contest.winner.title,
        required=True,
        wrap=True,
        help="The last front of the run whose distance from the true front is the median.",
    )
    chart(over_the_front(contest, standings[shown]), "lab_front")

st.subheader("Over the seeds")
st.caption(
    "A marker is one seed. Less distance is better, and so is more ground covered, "
    "where the true front covers 100%."
)
for column, measure in zip(st.columns(2), ("igd", "hypervolume"), strict=True):
    with column:
        chart(over_seeds(contest, measure), f"lab_{measure}")
table(*contest.table())

if any(standing.typical.thetas for standing in contest.standings):
    st.subheader("The penalty by generation")
    chart(theta_by_generation(contest), "lab_theta")
