"""Export: the model for other programs, a report, and the front as a table."""

import streamlit as st

from paretoscope.app.report.writing import report
from paretoscope.app.widgets.model_actions import rule_in_words, zipped_bundle
from paretoscope.app.widgets.models import model_box, model_page
from paretoscope.app.widgets.text import friendly_errors, progress_bar
from paretoscope.engine.results.handover.listing import front_csv

run, model = model_page("Take the model away")
model_box(run, model)
with st.container():
    rule_in_words(model)
left, right = st.columns(2, border=True)
with right:
    st.subheader("A report", anchor=False)
    st.write(
        "One HTML file that opens offline: the front, your choice, its test scores, the findings "
        "on the data, and how to repeat the search. If this model has no test score yet, making "
        "the report is a look at the test images."
    )
    private = st.checkbox("Include my images and file names", help="Reports tend to get mailed.")
    if st.button("Make the report", type="primary"):
        with friendly_errors(), progress_bar() as progress:
            page = report(run, model, private, progress)
            name = f"report-{model.id}.html"
            st.download_button("Download the report", page, name, on_click="ignore")
with left:
    st.subheader("The model", anchor=False)
    st.write(
        "A zip with `model.onnx`, which runs without Paretoscope or PyTorch, a script that runs "
        "it, the weights, and a card that says how good it is. It is checked against the trained "
        "model first."
    )
    with friendly_errors():
        content, name = zipped_bundle(model), f"model-{model.id}.zip"
        st.download_button("Download the model", content, name, type="primary", on_click="ignore")
name = f"front-{run.id}.csv"
st.download_button("Download the front as a table", front_csv(run), name, on_click="ignore")
st.caption("Paretoscope is a research tool, not a medical device.")
