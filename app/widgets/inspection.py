"""The views of Inspect."""

import streamlit as st

from paretoscope.app.figures.confusion import confusion_matrix
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar, table
from paretoscope.engine.data.pictures import Picture, class_colour, enlarged
from paretoscope.engine.results.evaluating import Evaluation, evaluate
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.reading import read_model
from paretoscope.engine.search.objectives import METRICS

LISTED = 200
"""The most images to choose among."""


@st.cache_resource(max_entries=4, show_spinner="Loading the model")
def inspector_of(model_id: int) -> Inspector:
    return Inspector(read_model(model_id))


@st.cache_data(max_entries=32, show_spinner="Running the model on the validation images")
def _confusion(model_id: int) -> list[list[int]]:
    counts: list[list[int]] = inspector_of(model_id).confusion().tolist()
    return counts


def _show(picture: Picture, side: int, caption: str | None = None, fill: bool = False) -> None:
    image, text = enlarged(picture, side), caption and plain(caption)
    st.image(image, text, "stretch" if fill else side, output_format="PNG")


def _image_field(inspector: Inspector) -> int:
    return st.selectbox(
        "Validation image",
        inspector.sample(LISTED),
        format_func=inspector.caption,
        key=f"image_{inspector.data.info.id}",
        persist_state="session",
    )


def answers(inspector: Inspector) -> None:
    st.caption("Validation images of every class, each with the model's answer and confidence.")
    chosen = inspector.sample(24)
    with st.container(horizontal=True):
        for i, (label, answer, confidence) in zip(chosen, inspector.answers(chosen), strict=True):
            with st.container(width=116, gap=None):
                _show(inspector.picture(i), 116)
                verdict = "✓" if answer == label else "**✗**"
                truth = "" if answer == label else f"  \n**labelled {plain(label)}**"
                st.caption(f"{verdict} {plain(answer)} ({confidence:.0%}){truth}")


def overlays(inspector: Inspector) -> None:
    classes = inspector.data.info.classes
    left, right = st.columns(2)
    with left:
        result = inspector.segmentation(_image_field(inspector))
    label = right.selectbox("Errors of the class", range(len(classes)), 1, classes.__getitem__)
    pictures = (*result.overlays(), result.errors(label))
    titles = ("The labels", "The model's answer", "Blue: missed. Red: falsely marked.")
    for column, picture, title in zip(st.columns(3), pictures, titles, strict=True):
        with column:
            _show(picture, 768, title, fill=True)
    swatches = (
        f':color[■]{{foreground="{class_colour(number)}"}} {plain(name)}'
        for number, name in enumerate(classes)
        if number
    )
    st.caption(f"{' '.join(swatches)} · left clear: {plain(classes[0])}")
    if result.partial:
        st.caption("This is the middle of a larger image.")


def confusion(inspector: Inspector) -> None:
    unit = "images" if inspector.data.info.task == "classify" else "pixels"
    st.caption(f"Validation {unit}, by label and answer. The diagonal holds the right answers.")
    figure = confusion_matrix(_confusion(inspector.model.id), inspector.data.info.classes)
    chart(figure, "confusion")


def feature_maps(inspector: Inspector) -> None:
    left, right = st.columns([1, 3])
    with left:
        image = _image_field(inspector)
        layers = inspector.feature_maps(image)
        layer = st.selectbox("Layer", range(len(layers)), format_func=lambda i: layers[i].title)
        _show(inspector.picture(image, for_maps=True), 256, fill=True)
    with right:
        st.caption("Each square is one channel of the layer: bright where it responds most.")
        with st.container(horizontal=True, gap="xsmall"):
            for picture in layers[layer].maps:
                _show(picture, 96 if inspector.data.info.task == "classify" else 180)


def test_score(inspector: Inspector) -> None:
    st.markdown(
        "The search never saw the test images, so they give a fair score. That holds only while "
        "you do not choose by it: **settle on a model first**. Each look is recorded."
    )
    results: dict[int, Evaluation] = st.session_state.setdefault("evaluations", {})
    model = inspector.model
    if model.id not in results and st.button("Score on the test images", type="primary"):
        with friendly_errors(), progress_bar() as progress:
            results[model.id] = evaluate(model, progress=progress)
            st.rerun()
    if result := results.get(model.id):
        for column, name in zip(st.columns(len(result.metrics)), result.metrics, strict=True):
            with column.container(border=True, gap=None):
                st.metric(f"Test {METRICS[name]}", f"{result.metrics[name]:.1%}")
                st.caption(result.span(name))
        st.caption(
            f"With 95% intervals, on {result.images:,} test images. "
            f"Looks at them so far: {result.looks}."
        )
        if result.sources:
            table(*result.source_table())
        chart(confusion_matrix(result.confusion, result.classes), "test_confusion")
