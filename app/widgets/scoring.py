"""The views of Inspect that show scores."""

import streamlit as st

from paretoscope.app.figures.confusion import confusion_matrix
from paretoscope.app.figures.scores import area_fractions, reliability, roc_curves
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.model_actions import wish_fields
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar, table
from paretoscope.engine.data.importing import import_like
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.scores import evaluating
from paretoscope.engine.results.scores.assessing import Assessment, validate
from paretoscope.engine.results.scores.held_out import threshold_of
from paretoscope.engine.results.scores.wishes import meet, set_threshold

LISTED = 20


def _assessment(scores: Assessment, kind: str) -> None:
    with st.container(horizontal=True):
        for name in scores.metrics:
            with st.container(border=True, gap=None, width=205):
                st.metric(plain(f"{kind} {scores.title(name)}"), f"{scores.metrics[name]:.1%}")
                st.caption(scores.estimate(name).span)
    table(*scores.class_table())
    if scores.sources:
        table(*scores.source_table())
    left, right = st.columns(2)
    with left:
        st.caption("By label and answer. The diagonal holds the right answers.")
        chart(confusion_matrix(scores.confusion, scores.classes), f"confusion_{kind}")
    with right:
        if scores.per_image:
            st.caption("Each point is an image. On the dotted line, the area is measured rightly.")
            chart(area_fractions(scores), f"areas_{kind}")
        else:
            st.caption("ROC curves: what each class's threshold can trade. Top left is best.")
            chart(roc_curves(scores), f"roc_{kind}")
    if scores.per_image:
        st.caption("The worst images first.")
        table(*scores.image_table(LISTED))
        return
    st.caption(
        "Calibration: on the dotted line, a confidence of 80% is right 80 times in 100. "
        f"The temperature {scores.temperature:.2f} was fitted on the held-out images."
    )
    with st.container(width=640):
        chart(reliability(scores), f"reliability_{kind}")


def held_out_scores(inspector: Inspector) -> None:
    model, scores = inspector.model, validate(inspector.model)
    under = " under its threshold," * bool(scores.threshold)
    st.caption(f"On {scores.images:,} {model.basis} images,{under} with 95% intervals.")
    _assessment(scores, model.basis.capitalize())


def threshold(inspector: Inspector) -> None:
    model = inspector.model
    st.markdown(
        "A threshold makes the model answer one class as soon as that is likely enough. It then "
        "misses fewer cases, and raises more false alarms. Scores, Predict and Export all use it."
    )
    wish, now = wish_fields(model.info.classes, f"threshold_{model.run_id}"), threshold_of(model)
    with friendly_errors():
        if met := wish and meet(model, wish):
            st.success(plain(f"On {model.basis} images: {met.rates()}."))
            if warning := met.warning():
                st.warning(plain(warning))
            st.button(
                "Use this threshold",
                type="primary",
                disabled=met.threshold == now,
                on_click=set_threshold,
                args=(model, met.threshold),
            )
    if now:
        st.button("Use no threshold", on_click=set_threshold, args=(model, None))


def test_score(inspector: Inspector) -> None:
    model = inspector.model
    if cause := evaluating.why_untested(model):
        st.info(plain(cause))
        return
    st.markdown(
        "The search never saw the test images, so they give a fair score. That holds only while "
        "you do not choose by it: **settle on a model first**. "
        f"Looks at them so far: {evaluating.looks(model)}."
    )
    if result := evaluating.last_evaluation(model):
        st.caption(f"On {result.images:,} test images, with 95% intervals.")
        _assessment(result, "Test")
    elif st.button("Score on the test images", type="primary"):
        with friendly_errors(), progress_bar() as progress:
            evaluating.evaluate(model, progress=progress)
            st.rerun()


def other_images(inspector: Inspector) -> None:
    model = inspector.model
    st.markdown("Score it on another labelled set, such as another site's. Classes match by name.")
    with st.form("other_images", border=False):
        path = st.text_input("Path of a folder, zip or npz, or a stored set's name").strip()
        asked = st.form_submit_button("Score on these", type="primary")
    if asked and path:
        with friendly_errors():
            with progress_bar() as progress:
                data = import_like(path, model.info, progress=progress)
                result = evaluating.evaluate(model, data, progress)
            for finding in result.findings:
                (st.warning if finding.level == "warning" else st.caption)(plain(finding.message))
            st.caption(f"On {result.images:,} images. Looks at them so far: {result.looks}.")
            _assessment(result, "Test")
